// Who takes part in a comparison.
import { Refusal } from '../base/errors.js';
import { knownAs, nameOf } from '../external/find-agents.js';
import type { ModelProvider } from '../model/provider.js';
import type { ModelRouter } from '../model/router.js';
import type { CompareOptions } from '../protocol/commands.js';
import type { AgentConfig } from '../runtime/config.js';
import type { SubagentOptions } from './subagent.js';

/** A model in Tiller's own loop, or an external agent. */
export interface Contender extends Pick<SubagentOptions, 'router' | 'agent'> {
  name: string;
}

type Sources = Pick<AgentConfig, 'router' | 'agent' | 'rivalAgents'>;

export const MAX_ATTEMPTS = 8;
const LONE_CONTENDERS_ATTEMPTS = 3;

/** Whoever does the session's work comes first. */
export function possibleContenders({ router, agent, rivalAgents = [] }: Sources): Contender[] {
  const agents = [...(agent ? [agent] : []), ...rivalAgents]
    .map((one) => ({ name: nameOf(one), router, agent: one }))
    .filter(({ name }, at, all) => all.findIndex((other) => other.name === name) === at);
  const models = router.comparableModels
    .filter(({ model }) => model !== '' || agents.length === 0)
    .map((provider) => modelContender(provider.model, provider, router));
  return agent ? [...agents, ...models] : [...models, ...agents];
}

/** One for each attempt. They take turns until there are enough. */
export function contendersFor(
  sources: Sources,
  { models, attempts }: Pick<CompareOptions, 'models' | 'attempts'>,
): Contender[] {
  const { router } = sources;
  const possible = possibleContenders(sources);
  const chosen =
    models?.map((name): Contender => {
      const found = possible.find((one) => one.name === name || (one.agent && knownAs(one.agent)?.id === name));
      const provider = router.find(name);
      const contender = found ?? (provider && modelContender(name, provider, router));
      if (contender) return contender;
      throw new Refusal(`There is no model ${name}. There are: ${possible.map((one) => one.name).join(', ')}.`);
    }) ?? possible;
  const count = attempts ?? (chosen.length === 1 ? LONE_CONTENDERS_ATTEMPTS : Math.min(chosen.length, MAX_ATTEMPTS));
  return Array.from({ length: count }, (_, index) => chosen[index % chosen.length] ?? []).flat();
}

function modelContender(name: string, provider: ModelProvider, router: ModelRouter): Contender {
  return { name, router: router.with({ providers: [provider] }) };
}
