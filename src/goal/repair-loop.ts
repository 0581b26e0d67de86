import * as l10n from '@vscode/l10n';
import type { Loop } from '../loop/create-loop.js';
import type { Inbox } from '../loop/inbox.js';
import type { RunOutcome, Run } from '../loop/run.js';
import type { Reviewer } from '../model/provider.js';
import type { Events, Goal } from '../protocol/events/events.js';
import type { Flags } from '../verify/flags.js';
import { isWarning, type Verdict } from '../verify/verdict.js';
import type { Verified } from '../verify/verifier.js';
import { decisionOn, type Decision } from './decision.js';
import { describeFinding, failureNote, findingsNote, objectionsTo, suspectsNote, type Failure } from './evidence.js';
import { slowMsOf } from './goal-options.js';
import type { GoalState } from './goal-state.js';
import { judge, type JudgeParts, type Judging } from './judge.js';

export interface RepairParts extends JudgeParts, Pick<Loop, 'work' | 'consultFor'> {
  cwd: string;
  reviewerFor: (run: Run) => Reviewer;
  flags: Flags;
  inbox: Inbox;
  state: GoalState;
  events: Events;
}

/** A goal's run is done when the last check has decided it, one way or the other. */
export type GoalOutcome = Exclude<RunOutcome, { status: 'done' }> | { status: 'done'; decision: Decision };

/** Check, repair, check again, until the check decides. A goal takes follow-ups too; a task leaves them to its caller. */
export async function runRepairLoop(
  goal: Goal,
  parts: RepairParts,
  run: Run,
  how: Pick<Judging, 'reusesResult' | 'absence'> = {},
): Promise<GoalOutcome> {
  const { inbox, state, flags, events } = parts;
  const isTask = goal.origin === 'plan';
  for (let { reusesResult } = how; ; reusesResult = true) {
    const verified = await judgeUnlessSteered(goal, { ...how, reusesResult }, parts, run);
    if (verified?.verdict.outcome === 'not-run' && !(await inbox.hasSteer())) return notRun(goal, verified.verdict);

    const mayGoOn = state.attempts < goal.maxAttempts && state.impasse === undefined && !verified?.failsAsAsked;
    const objections = verified ? objectionsFor(goal, verified, parts) : [];
    let ending: RunOutcome;
    if (!verified) ending = await parts.work(run);
    else if (mayGoOn && verified.draft && verified.verdict.outcome === 'failed')
      ending = await repair(
        goal,
        { ...verified, draft: verified.draft, findings: verified.verdict.findings },
        parts,
        run,
      );
    else if (mayGoOn && objections.length > 0) {
      events.record({ type: 'attempt', attempt: state.attempts + 1, content: verified.content });
      events.record({ type: 'sent-back', reason: 'findings', objections });
      events.record({ type: 'note', text: findingsNote(goal, objections, state) });
      ending = await parts.work(run);
    } else if (mayGoOn && verified.suspects.length > 0 && !state.sentBackFor.has('failure')) {
      const objection = l10n.t('Tests of the changed code still fail. Are they the bug?');
      const names = verified.suspects.map(({ name }) => name);
      events.record({ type: 'sent-back', reason: 'failure', objections: [objection, ...names] });
      events.record({ type: 'note', text: await suspectsNote(goal, verified, parts.cwd), isOutput: true });
      ending = await parts.work(run);
    } else if (await (isTask ? inbox.hasSteer() : inbox.offerMore({ asPartOfWork: true })))
      ending = await parts.work(run);
    else {
      const decision = decisionOn(goal, verified, state, flags.open);
      const { status, message, impasse } = decision;
      events.record({ type: 'goal-end', status, message, impasse, attempts: state.attempts });
      return { status: 'done', decision };
    }
    if (ending.status !== 'done') return ending;
  }
}

/** Undefined if a steer has come during the runs that follow a pass. Those that have ended are kept by their content. */
async function judgeUnlessSteered(
  goal: Goal,
  how: Pick<Judging, 'reusesResult' | 'absence'>,
  parts: RepairParts,
  run: Run,
): Promise<Verified | undefined> {
  let steered: AbortSignal | undefined;
  const interruptibly: Judging['interruptibly'] = (work) =>
    parts.inbox.untilSteered((signal) => work((steered = signal)));
  try {
    return await judge(goal, { ...how, signal: run.signal, review: parts.reviewerFor(run), interruptibly }, parts);
  } catch (error) {
    if (steered?.aborted && !run.signal.aborted) return undefined;
    throw error;
  }
}

/** What the model is to be sent back for. In a task that happens once. What the model then stands by goes to the user. */
function objectionsFor({ origin }: Goal, { verdict, content }: Verified, { state, flags }: RepairParts): string[] {
  if (verdict.outcome === 'not-run') return [];
  if (state.isReturned)
    return [...new Set([...objectionsTo(verdict), ...flags.open.filter(isWarning).map(describeFinding)])];
  const standsByIt = state.lastAttempt?.content === content;
  const isSettled = state.sentBackFor.has('findings') && (origin === 'plan' || standsByIt);
  return verdict.level === 'rejected' && !isSettled ? objectionsTo(verdict) : [];
}

function notRun({ command }: Goal, { summary, findings }: Verdict): GoalOutcome {
  const fault = findings.find(({ kind }) => kind === 'set-up');
  if (fault)
    return { status: 'failed', cause: 'set-up', reason: l10n.t('{0} cannot start: {1}', command, fault.message) };
  const gaps = findings
    .filter(({ kind }) => ['not-run', 'network', 'running-app'].includes(kind))
    .map(({ message }) => message);
  return { status: 'failed', cause: 'not-run', reason: [`${summary}.`, ...gaps].join('\n') };
}

/** One attempt. With a slow suite, attempts go on while a run of just the failing tests still fails. */
async function repair(goal: Goal, first: Failure, parts: RepairParts, run: Run): Promise<RunOutcome> {
  const { verifier, buildSteps, state, events, settings, cwd } = parts;
  const isSlow = first.draft.ms >= slowMsOf(settings.goal);
  for (let failure: Failure | undefined = first; failure;) {
    const { draft, failures } = failure;
    events.record({
      type: 'attempt',
      attempt: state.attempts + 1,
      failing: failures.map(({ name }) => name),
      content: draft.content,
    });
    events.record({ type: 'note', text: await failureNote(goal, failure, state, cwd), isOutput: true });
    const ending = await parts.work(run);
    const isOver = state.attempts >= goal.maxAttempts || state.impasse !== undefined;
    if (ending.status !== 'done' || !isSlow || isOver) return ending;
    failure = await verifier.stillFailing(
      { ...goal, command: buildSteps.lineFor(goal.command), signal: run.signal },
      failures,
    );
  }
  return { status: 'done' };
}
