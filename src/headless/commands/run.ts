// tiller run, goal and resume.
import { messageOf } from '../../base/errors.js';
import { shellQuote } from '../../exec/shell.js';
import type { GoalResult } from '../../goal/runs.js';
import type { Mode, SessionEvent } from '../../protocol/events/events.js';
import { isGap, type Finding } from '../../protocol/events/verdicts.js';
import { knownCost, type Spending } from '../../protocol/spending.js';
import type { RunResult } from '../../runtime/runner.js';
import type { AgentSession } from '../../session/types.js';
import { hasAny, isWarning, withEarlierFlags, type Verdict } from '../../verify/verdict.js';
import { withSession } from '../held-session.js';
import { noModel } from '../../model/no-model.js';
import { hostConfig, type HostOptions } from '../host.js';
import { hasSucceeded, outcomeOf, type Outcome } from '../outcome.js';
import { RedisSteerSource } from '../redis/steers.js';
import { runTask } from '../run-task.js';
import { writeDiff } from '../terminal/diff.js';
import { Keyboard } from '../terminal/keyboard.js';
import { Progress } from '../terminal/progress.js';
import { askInTerminal } from '../terminal/questions.js';
import { counted, printJson, printStatus } from '../terminal/text.js';
import { findingLines, verdictLines } from '../terminal/verdict.js';
import { UsageError } from '../usage-error.js';
import { findSession, lastAgentOf, type SessionSelector } from './find-session.js';

export interface RunOptions extends HostOptions, SessionSelector {
  mode?: Mode;
  check?: string;
  apply?: boolean;
  withTestChanges?: boolean;
  json?: boolean;
  redis?: string | undefined;
  /** The name of a Redis stream of steers. */
  steers?: string;
}

type Work = (session: AgentSession) => Promise<RunResult | GoalResult>;
type Report = Outcome & {
  applied: boolean;
  conflicts: string[];
  /** Why `--apply` wrote nothing. */
  heldBack: string[];
};

const INTERACTIVE_CONFIG = { autoApprovePlans: 'one-step', questions: 'approvals' } as const;

export function run(task: string, options: RunOptions, signal: AbortSignal): Promise<boolean> {
  return runInTerminal(
    (session) => runTask(session, task, { mode: options.mode, check: options.check }),
    options,
    signal,
  );
}

export function goal(text: string, options: RunOptions, signal: AbortSignal): Promise<boolean> {
  return runInTerminal((session) => session.dispatch({ type: 'goal', text, command: options.check }), options, signal);
}

/** Verifies the latest work with its last check or with `command`. No model is asked. */
export async function check(command: string | undefined, options: RunOptions, signal: AbortSignal): Promise<boolean> {
  const { runId } = await findSession(options);
  return withSession({ ...hostConfig(options, noModel()), cwd: options.cwd, signal }, runId, async (session) => {
    const last = await session.lastVerdict();
    const line = command ?? last?.command;
    if (line === undefined) throw new UsageError('No check has run in this session. Name a command.');
    const allowsOldFailures = command === undefined ? last?.allowsOldFailures : true;
    const verdict = await session.dispatch({ type: 'verify', command: line, allowsOldFailures });
    if (options.json) printJson({ type: 'result', runId, verdict });
    else showVerdict(verdict, sessionArgsOf(runId, options.cwd));
    return verdict.level !== 'rejected' && !verdict.findings.some(isGap);
  });
}

export async function resume(words: string | undefined, options: RunOptions, signal: AbortSignal): Promise<boolean> {
  const { runId } = await findSession(options);
  const work: Work = (session) => session.dispatch({ type: 'resume', text: words, maxAttempts: options.attempts });
  const agent = options.agent ?? (options.model === undefined ? await lastAgentOf(options.cwd, runId) : undefined);
  return runInTerminal(work, { ...options, agent, run: runId }, signal);
}

async function runInTerminal(work: Work, options: RunOptions, signal: AbortSignal): Promise<boolean> {
  const { cwd, json, apply } = options;
  const host = hostConfig(options);
  const steerSource = await steerSourceOf(options);
  const keyboard = Keyboard.isAvailable ? new Keyboard() : undefined;
  const above = (write: () => void): void => (keyboard ? keyboard.above(write) : write());
  const progress = new Progress(above, keyboard !== undefined);
  const show = (event: SessionEvent): void => (json ? above(() => printJson(event)) : progress.apply(event));
  const config = { ...host, ...(keyboard && INTERACTIVE_CONFIG), cwd, signal, steerSource };

  try {
    return await withSession(config, options.run, async (session) => {
      if (options.run === undefined) session.events().forEach(show);
      session.subscribe((event) => event.type === 'question' || event.type === 'question-closed' || show(event));
      if (keyboard) connect(keyboard, session);
      const result = await work(session).finally(() => keyboard?.close());
      const outcome = await outcomeOf(session, result);
      if (keyboard && !json) await writeDiff(session, printStatus);
      const isToApply = apply && hasSucceeded(outcome);
      const isPending = isToApply && outcome.files.length > 0;
      const heldBack = isPending ? await session.reasonsToHold({ allowsNotes: options.withTestChanges }) : [];
      const accepted = isToApply && heldBack.length === 0 ? await session.changes.accept() : undefined;
      const { unreported, waiting } = session.state.queue;
      const unsent = [...new Set([...outcome.unsent, ...[...unreported, ...waiting].map(({ message }) => message)])];
      const conflicts = accepted?.conflicts ?? [];
      const report = { ...outcome, unsent, applied: accepted?.conflicts.length === 0, conflicts, heldBack };
      if (json) printJson({ type: 'result', ...report });
      else summarise(report, options, session.flags());
      return hasSucceeded(report) && conflicts.length + heldBack.length === 0;
    });
  } finally {
    keyboard?.close();
    await steerSource?.close();
  }
}

/** A typed line answers the open question, or else steers the session. */
function connect(keyboard: Keyboard, session: AgentSession): void {
  session.subscribe((event) => {
    if (event.type === 'question')
      void askInTerminal(keyboard, event).then((answer) => session.dispatch({ type: 'answer', id: event.id, answer }));
  });
  keyboard.onLine = (text) => {
    try {
      session.dispatch({ type: 'steer', text });
    } catch (error) {
      // The log cannot take the line, and the run goes on without it.
      keyboard.above(() => printStatus(`The model will not get: ${text}\n${messageOf(error)}`, 'red'));
    }
  };
  keyboard.above(() => printStatus('Type a line to steer. Ctrl+C stops.', 'dim'));
}

async function steerSourceOf({ redis, steers }: RunOptions): Promise<RedisSteerSource | undefined> {
  if (steers === undefined) return undefined;
  if (redis === undefined) throw new UsageError('--steers needs --redis or TILLER_REDIS_URL.');
  return RedisSteerSource.connect(redis, steers);
}

function summarise(report: Report, { cwd, agent }: RunOptions, flags: Finding[]): void {
  const { runId, status, message, verdict, files, unsent, applied, conflicts, heldBack } = report;
  const sessionArgs = sessionArgsOf(runId, cwd);
  const current = verdict?.stale === false ? verdict : undefined;
  const isMessageShown = status === 'done' || status === 'aborted' || message === `${current?.summary ?? ''}.`;
  printStatus(
    `${status === 'aborted' ? 'stopped' : status}${isMessageShown ? '' : `: ${message}`}`,
    hasSucceeded(report) ? 'green' : 'red',
  );
  if (current) showVerdict({ ...current, findings: withEarlierFlags(current.findings, flags) }, sessionArgs);
  else for (const line of findingLines(flags)) printStatus(line, 'yellow');
  for (const words of unsent) printStatus(`The model did not get: ${words}`, 'yellow');
  printStatus(describeSpending(report.spending), 'dim');
  if (heldBack.length > 0) {
    printStatus(['Nothing was applied.', ...heldBack.map((reason) => `  ${reason}`)].join('\n'), 'yellow');
    printStatus(`Take the changes with: tiller accept ${flags.some(isWarning) ? '--flagged ' : ''}${sessionArgs}`);
  }
  if (applied && files.length > 0)
    printStatus(`Applied to ${files.join(', ')}. Revert it with: tiller undo ${sessionArgs}`);
  if (conflicts.length > 0)
    printStatus(
      `You have changed the lines of ${counted(conflicts.length, 'hunk')} too, so that is still pending.`,
      'yellow',
    );
  if (!applied && files.length > 0)
    printStatus(
      `The draft has changes to ${counted(files.length, 'file')}. Review them with: tiller changes|accept|reject ${sessionArgs}`,
    );
  if (!hasSucceeded(report) && report.cause !== 'no-check')
    printStatus(`Go on with: tiller resume ${sessionArgs}${agent ? ` --agent ${shellQuote(agent)}` : ''}`);
}

function showVerdict(verdict: Verdict, sessionArgs: string): void {
  const [summary = '', ...findings] = verdictLines(verdict);
  printStatus(summary, verdict.outcome === 'passed' ? 'green' : verdict.outcome === 'failed' ? 'red' : 'yellow');
  for (const line of findings) printStatus(line, verdict.findings.some(isWarning) ? 'yellow' : undefined);
  if (hasAny(verdict.findings, ['network'])) printStatus('For one run, give that rule to --allow.');
  for (const { command } of verdict.findings)
    if (command) printStatus(`Check that with: tiller check ${shellQuote(command)} ${sessionArgs}`);
}

function sessionArgsOf(runId: string, cwd: string): string {
  return `--run ${runId.slice(0, 8)}${cwd === process.cwd() ? '' : ` --cwd ${shellQuote(cwd)}`}`;
}

function describeSpending(spending: Spending): string {
  const cost = knownCost(spending);
  const tokens = counted(spending.input + spending.output, 'token');
  return `${counted(spending.requests, 'request')}, ${tokens}, ${cost === undefined ? 'cost unknown' : `$${cost.toFixed(4)}`}`;
}
