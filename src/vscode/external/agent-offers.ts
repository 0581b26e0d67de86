import type * as vscode from 'vscode';
import { PLAN, type AgentOffer } from '../../protocol/events/external.js';
import type { SessionState } from '../../protocol/state/state.js';
import { chosenAgentName, defaultOptionsOf } from './agent-settings.js';

/** An agent lists its models and commands only once it runs. Its latest list stands in for a chat in which it has not. */
export class AgentOffers {
  constructor(private readonly store: vscode.Memento) {}

  /** A new chat does not begin in the planning mode of another. */
  remember({ agent, options, commands }: AgentOffer): void {
    const usual = options.map((one) => (one.value === PLAN ? { ...one, value: one.choices[0]?.value ?? PLAN } : one));
    void this.store.update(keyOf(agent), { agent, options: usual, commands });
  }

  /** What the chosen agent offers in a chat with this state, or in a new chat. */
  of(state: SessionState | undefined): AgentOffer | undefined {
    const agent = chosenAgentName();
    if (agent === undefined) return undefined;
    if (state?.agentOffer?.agent === agent) return state.agentOffer;
    const latest = this.store.get<AgentOffer>(keyOf(agent));
    const defaults = defaultOptionsOf(agent);
    return (
      latest && { ...latest, options: latest.options.map((one) => ({ ...one, value: defaults[one.id] ?? one.value })) }
    );
  }
}

function keyOf(agent: string): string {
  return `agent-offer ${agent}`;
}
