import type { AgentContext } from './agent-context.js';
import type { Feature } from './feature.js';

/** For an agent with a draft of its own: has its replica made while the model thinks, and shared between its runs. */
export function replicasFeature({ draft }: AgentContext): Feature {
  const { replicas } = draft.commands;
  return {
    onRunStart: () => replicas.beginRun(),
    onWorkStart() {
      replicas.beginRun();
      replicas.warmUpSoon();
      return Promise.resolve();
    },
    onRunEnd: () => Promise.resolve(replicas.endRun()),
  };
}
