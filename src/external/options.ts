// An external agent's models, modes and commands.
import type * as acp from '@agentclientprotocol/sdk';
import * as l10n from '@vscode/l10n';
import { messageOf, Refusal } from '../base/errors.js';
import type { AgentLog } from '../loop/agent-log.js';
import { PLAN, type AgentOffer, type AgentOption } from '../protocol/events/external.js';
import { abridged } from '../text/abridge.js';
import type { AgentConnection } from './connection.js';
import { olderOptionsIn, optionsIn, shortDescription } from './option-forms.js';
import { warnAbout } from './warnings.js';

const MAX_COMMANDS = 200;
const MAX_CHOICES_NAMED = 12;

/** The log holds the values that the user wants. This holds those that one session of the agent has. */
export class AgentOptions {
  private actual: AgentOption[] = [];
  /** Whether the agent lists its modes and models as the protocol did before it had options. */
  private hasOlderForm = false;

  constructor(
    private readonly connection: AgentConnection,
    private readonly log: AgentLog,
    private readonly hasSandbox: boolean,
  ) {}

  get offer(): AgentOffer {
    const agent = this.connection.launch.name;
    const { agentOffer } = this.log.state;
    return agentOffer?.agent === agent ? agentOffer : { agent, options: [], commands: [] };
  }

  /** The choices of this chat come first, then the host's `defaults`, and then the mode that suits Tiller. */
  begin(settings: unknown, defaults: Record<string, string>): void {
    const { hasSandbox } = this;
    const listed = optionsIn(settings);
    this.hasOlderForm = listed.length === 0;
    this.actual = this.hasOlderForm ? olderOptionsIn(settings) : listed;
    const { modes } = this.connection.launch.known ?? {};
    const suitable = modes && (hasSandbox ? modes.sandboxed : modes.asking);
    const options = this.offered(this.actual).map((option) => {
      const wishes = [this.wanted(option.id), defaults[option.id]];
      // A mode that was meant for the sandbox must not carry over to a start without one.
      const safe = wishes.filter((wish) => hasSandbox || wish !== modes?.sandboxed);
      const usual = option.category === 'mode' && option.value !== PLAN ? suitable : undefined;
      return { ...option, value: [...safe, usual].find((wish) => isChoice(option, wish)) ?? option.value };
    });
    this.record({ options });
    for (const [id, wish] of Object.entries(defaults)) {
      const option = options.find((one) => one.id === id);
      const values = abridged(option?.choices.map(({ value }) => value) ?? [], MAX_CHOICES_NAMED).join(', ');
      if (option && !option.choices.some(({ value }) => value === wish))
        warnAbout(
          this.offer.agent,
          l10n.t('It does not offer {0}, so it uses {1}. It offers: {2}', wish, option.value, values),
          this.log,
        );
    }
  }

  apply(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === 'config_option_update') this.follow(optionsIn(update));
    else if (update.sessionUpdate === 'current_mode_update')
      this.follow(this.actual.map((one) => (one.category === 'mode' ? { ...one, value: update.currentModeId } : one)));
    else if (update.sessionUpdate === 'available_commands_update') {
      const commands = update.availableCommands.slice(0, MAX_COMMANDS);
      this.record({
        commands: commands.map(({ name, description }) => ({ name, description: shortDescription(description) })),
      });
    }
  }

  /** Chooses the agent's mode for planning, if it has one. */
  choosePlanning(): void {
    const option = this.offer.options.find((one) => isChoice(one, PLAN));
    if (option) chooseOption({ id: option.id, value: PLAN }, this.log);
  }

  /** Gives the agent the values that the user wants. One that it refuses goes back to what the agent has. */
  async send(sessionId: string): Promise<void> {
    for (const { id, value, name } of this.offer.options) {
      const option = this.actual.find((one) => one.id === id);
      if (!option || option.value === value) continue;
      try {
        this.follow(await this.set(sessionId, id, value));
      } catch (error) {
        if (!this.connection.isOpen) throw error;
        warnAbout(this.offer.agent, `${l10n.t('{0} could not be changed.', name)} ${messageOf(error)}`, this.log);
        this.record({ options: this.offer.options.map((one) => (one.id === id ? option : one)) });
      }
    }
  }

  private async set(sessionId: string, configId: string, value: string): Promise<AgentOption[]> {
    const listed = optionsIn(await this.request(sessionId, configId, value));
    return listed.length > 0 ? listed : this.actual.map((one) => (one.id === configId ? { ...one, value } : one));
  }

  private request(sessionId: string, configId: string, value: string): Promise<unknown> {
    const { connection } = this;
    if (!this.hasOlderForm) return connection.request('session/set_config_option', { sessionId, configId, value });
    if (configId === 'mode') return connection.request('session/set_mode', { sessionId, modeId: value });
    return connection.request('session/set_model', { sessionId, modelId: value });
  }

  /** A value that the agent has changed wins. Any other stays as the user wants it. */
  private follow(latest: AgentOption[]): void {
    const earlier = this.offered(this.actual);
    const options = this.offered(latest).map((option) => {
      const isUnchanged = earlier.some(({ id, value }) => id === option.id && value === option.value);
      const wanted = this.wanted(option.id);
      return isUnchanged && isChoice(option, wanted) ? { ...option, value: wanted } : option;
    });
    this.actual = latest;
    this.record({ options });
  }

  /** In the sandbox, "ask before edits" and "full access" would both be untrue. What is left is to work or to plan. */
  private offered(options: AgentOption[]): AgentOption[] {
    const working = this.hasSandbox ? this.connection.launch.known?.modes?.sandboxed : undefined;
    const work = { name: l10n.t('Work'), description: l10n.t('Changes the draft, and asks only about what leaves it') };
    return options.map((option) => {
      if (option.category !== 'mode' || !isChoice(option, working)) return option;
      const choices = [{ value: working, ...work }, ...option.choices.filter(({ value }) => value === PLAN)];
      return { ...option, choices, value: option.value === PLAN ? PLAN : working };
    });
  }

  private wanted(id: string): string | undefined {
    return this.offer.options.find((option) => option.id === id)?.value;
  }

  private record(changed: Partial<AgentOffer>): void {
    const { agent, options, commands } = this.offer;
    const next = { agent, options, commands, ...changed };
    const isSame =
      this.offer === this.log.state.agentOffer && JSON.stringify(next) === JSON.stringify({ agent, options, commands });
    if (!isSame) this.log.record({ type: 'agent-offer', ...next });
  }
}

/** Logs the user's choice. Throws if the agent does not offer it. */
export function chooseOption({ id, value }: { id: string; value: string }, log: AgentLog): undefined {
  const { agent = '', options = [], commands = [] } = log.state.agentOffer ?? {};
  const option = options.find((one) => one.id === id);
  if (!option)
    throw new Refusal(`The agent has no option ${id}. It has: ${options.map((one) => one.id).join(', ') || 'none'}.`);
  if (!isChoice(option, value))
    throw new Refusal(`${id} is one of ${option.choices.map((choice) => choice.value).join(', ')}.`);
  log.record({
    type: 'agent-offer',
    agent,
    commands,
    options: options.map((one) => (one === option ? { ...one, value } : one)),
  });
}

function isChoice({ choices }: AgentOption, wish: string | undefined): wish is string {
  return choices.some(({ value }) => value === wish);
}
