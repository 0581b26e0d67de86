import type { AgentContext } from './agent-context.js';
import type { Feature } from './feature.js';

/** For an agent with a draft of its own: has its replica made while the model thinks, and shared between its runs. */
export function replicasFeature({ draft, log }: AgentContext, { isMain }: { isMain: boolean }): Feature {
  const { replicas } = draft.commands;
  let isWorking = false;
  return {
    onRunStart: () => replicas.beginRun(),
    onWorkStart() {
      isWorking = true;
      replicas.beginRun();
      replicas.warmUpSoon('work');
      return Promise.resolve();
    },
    // A verdict is likely once the draft has a change. Sub-agents take turns with one replica for their checks.
    onEvent(event) {
      const isChecked = isMain && isWorking && log.state.task.quick !== 'chosen';
      if (isChecked && event.type === 'change' && !replicas.check.current) replicas.warmUpSoon('check');
    },
    onRunEnd() {
      isWorking = false;
      replicas.endRun();
      return Promise.resolve();
    },
  };
}
