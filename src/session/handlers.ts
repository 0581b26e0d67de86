import { resumePlan, runComparison, runExploration, runImprovement, runPlanning } from '../agents/runs.js';
import type { Subagents } from '../agents/subagent.js';
import { warn } from '../base/callbacks.js';
import { Refusal } from '../base/errors.js';
import { ignoreRulesAt } from '../draft/files/ignore-rules.js';
import { isGitData } from '../draft/files/paths.js';
import { chooseOption } from '../external/options.js';
import type { Agent } from '../goal/agent.js';
import { continueWork, neededHunks, runGoal, runTask, verify } from '../goal/runs.js';
import type { McpFeature } from '../mcp/feature.js';
import type { Command, CommandOf } from '../protocol/commands.js';
import { inferMode } from '../protocol/mode/infer-mode.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import { resultOf, type RunResult } from '../runtime/runner.js';
import { HANDOFF_TIMEOUT_MS } from '../tools/commands/handoff.js';
import type { WebFeature } from '../web/feature.js';
import { runCompaction } from './compact.js';
import type { Questions } from './questions.js';
import { reportDamage } from './reopen.js';
import { resume } from './resume.js';
import { reviewTrust } from './review-trust.js';
import { send } from './send.js';
import type { CommandResults, Dispatcher } from './types.js';

export type Handlers = { [Type in Command['type']]: (command: CommandOf<Type>) => CommandResults[Type] };

/** What each command does. */
export function createHandlers(
  session: Dispatcher,
  agent: Agent,
  subagents: Subagents,
  questions: Questions,
  { mcp, web }: { mcp: McpFeature; web: WebFeature },
): Handlers {
  const { context, inbox, runner } = agent;
  const { log, draft } = context;
  return {
    send: (message) => send(message, session, agent),
    steer({ text: message, focus, mode, attachments }) {
      const pushed = inbox.push({ message, focus, mode, attachments });
      Promise.resolve(pushed).catch((error: unknown) => warn('steerSource', error));
    },
    'follow-up'({ text, mode, attachments }) {
      const isModeInferred = mode === 'auto';
      inbox.followUp(text, { mode: isModeInferred ? inferMode(text) : mode, isModeInferred, attachments });
    },
    'edit-queued': ({ id, text, mode, attachments }) => inbox.change(id, text, { mode, attachments }),
    'hold-queued'({ id, isHeld }) {
      inbox.hold(id, isHeld);
    },
    requeue() {
      // A steer keeps its id, by which a durable source knows it.
      for (const queued of log.state.queue.unreported) {
        const { message, mode, isModeInferred, attachments } = queued;
        if (queued.kind === 'steer') void inbox.push(queued);
        else inbox.followUp(message, { mode, isModeInferred, attachments });
      }
    },
    answer: ({ id, answer }) => questions.answer(id, answer),
    'review-trust': ({ name }) => reviewTrust(name, context, mcp, subagents.pool.signal),
    stop: () => runner.stop(),
    rewind: ({ to }) => rewind(to, agent),
    compact: ({ focus }) => runCompaction(focus, agent),
    dismiss: ({ what, id }) => void log.record({ type: 'dismissed', what, id }),

    task: (command) => runTask(command.text, command, agent),
    goal: (command) => runGoal(command.text, command, agent),
    continue(command) {
      const { proposedPlan } = log.state.task;
      return proposedPlan ? resumePlan(proposedPlan, agent, subagents) : continueWork(command, agent);
    },
    resume: (command) => resume(command, session, context),
    'abandon-goal': () => void log.record({ type: 'goal-left' }),
    verify: (command) => verify(command, agent),
    'needed-hunks': (command) => neededHunks(command, agent),

    compare: (command) => runComparison(command.text, command, agent, subagents),
    explore: (command) => runExploration(command.text, command, agent, subagents),
    plan: (command) => runPlanning(command.text, command, agent, subagents),
    'improve-answer': ({ text }) => runImprovement(text, agent, subagents),

    'set-agent-option': (choice) => chooseOption(choice, log),
    'run-in-workspace': ({ command }) => runInWorkspace(command, agent),
    'stop-process': ({ id }) => draft.commands.background.stop(id),
    'open-preview': (options) => web.preview.open(options),
    'close-preview': () => web.preview.close(),
    'file-changed': ({ path }) =>
      void noteUsersChange(path, agent).catch((error: unknown) => warn('file-changed', error)),
  };
}

/** The user's own builds and servers write ignored files all the time. */
async function noteUsersChange(path: string, agent: Agent): Promise<void> {
  const { cwd, draft, log } = agent.context;
  if (draft.changeSet.all().length === 0 && !log.state.preview) return;
  if (!isGitData(path) && !(await ignoreRulesAt(cwd)).ignores(path, false)) agent.noteUsersChange(path);
}

function rewind(to: number, { context: { log, draft }, runner }: Agent): Promise<number> {
  const { ledger } = draft;
  return ledger.lock.runExclusive(() => {
    runner.requireIdle();
    if (!log.state.rewindPoints.has(to)) throw new Refusal(`Event ${to} is neither a message nor a rewind.`);
    ledger.repairStore();
    const { seq } = log.record({ type: 'rewind', to });
    reportDamage(ledger.rewind({ seq, to }, log.timeline), log);
    return seq;
  });
}

async function runInWorkspace(command: string, { context, runner }: Agent): Promise<RunResult> {
  const { log, draft, services } = context;
  const body = async ({ signal }: Run): Promise<RunOutcome> => {
    log.record({ type: 'user-command-start', command });
    const options = { timeoutMs: HANDOFF_TIMEOUT_MS, signal };
    const { end, output } = await draft.commands.runInWorkspace(services.scan.reveal(command), options);
    log.record({ type: 'user-command-end', command, end, output });
    return { status: signal.aborted ? 'aborted' : 'done' };
  };
  return resultOf(await runner.start(body));
}
