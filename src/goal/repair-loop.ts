import repairPrompt from '../../prompts/repair.md';
import type { DraftCommands } from '../draft/draft-commands.js';
import { describeEnd, type ProcessResult } from '../exec/run-process.js';
import { withStrictPipes } from '../exec/shell-syntax.js';
import { systemShell } from '../exec/shell.js';
import type { Inbox } from '../loop/inbox.js';
import type { Ending, Run } from '../loop/run.js';
import { Refusal } from '../store/errors.js';
import type { Events } from '../store/events.js';
import { fill } from '../store/template.js';
import { countFailingTests } from './failing-tests.js';
import type { Goal, GoalState } from './goal-state.js';

export interface RepairParts {
  commands: DraftCommands;
  inbox: Inbox;
  state: GoalState;
  events: Events;
  /** Lets the model work until it is done. */
  work: (run: Run) => Promise<Ending>;
}

/** A goal's run is done when the last check has decided it, one way or the other. */
export type GoalEnding = Exclude<Ending, { status: 'done' }> | { status: 'done'; passed: boolean; summary: string };

const MAX_RECHECKS = 2;
/** Stack frames inside Node can be most of a failure's text, and say nothing of its cause. */
const RUNTIME_FRAMES = /^[ \t]{1,20}at [^\n]{0,200}\bnode:[\w/]+:\d+:\d+\)?\n/gm;

/** Check, repair, check again. Whatever the model does, for a follow-up too, the check has the last word. */
export async function pursue(goal: Goal, parts: RepairParts, run: Run): Promise<GoalEnding> {
  const { inbox, state, events } = parts;
  for (;;) {
    const { end, output, passed } = await check(goal, parts, run.signal);
    if (run.signal.aborted) return { status: 'aborted' };

    if (!passed && state.attempts < goal.maxAttempts) {
      events.record({ type: 'attempt', attempt: state.attempts + 1 });
      const evidence = {
        ...goal,
        attempt: state.attempts,
        end: describeEnd(end),
        output: output.replace(RUNTIME_FRAMES, '').trim(),
      };
      events.record({ type: 'note', text: fill(repairPrompt, evidence), isOutput: true });
    } else if (!(await inbox.offerMore())) {
      const summary = passed
        ? `${goal.command} passes in the draft.`
        : `${goal.command} still fails (${describeEnd(end)}).`;
      return { status: 'done', passed, summary };
    }
    const ending = await parts.work(run);
    if (ending.status !== 'done') return ending;
  }
}

async function check(
  goal: Goal,
  { commands, events }: RepairParts,
  signal: AbortSignal,
): Promise<ProcessResult & { passed: boolean }> {
  const command = systemShell().name === 'bash' ? withStrictPipes(goal.command) : goal.command;
  for (let rechecks = 0; ; rechecks++) {
    events.record({ type: 'check-start', command: goal.command });
    const { end, output, isOutdated } = await commands.check(command, { timeoutMs: goal.timeoutMs, signal });
    const passed = end.kind === 'exited' && end.code === 0;
    events.record({ type: 'check', passed, end, output, failing: passed ? undefined : countFailingTests(output) });
    // A pass is a fact about the draft as it is, not as it was before the user rejected a hunk.
    if (!passed || !isOutdated) return { end, output, passed };
    if (rechecks === MAX_RECHECKS)
      throw new Refusal(`${goal.command} passed, but the draft changed each time while it ran.`);
  }
}
