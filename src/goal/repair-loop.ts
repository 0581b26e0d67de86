import * as l10n from '@vscode/l10n';
import type { Goal } from '../protocol/events/events.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import type { GoalState } from '../protocol/state/goal.js';
import type { Flags } from '../verify/flags.js';
import { isWarning, type Verdict } from '../verify/verdict.js';
import type { Verified } from '../verify/verifier.js';
import type { Agent } from './agent.js';
import { decideGoal, type GoalDecision } from './decision.js';
import { describeFinding, failureNote, findingsNote, objectionsTo, suspectsNote, type Failure } from './evidence.js';
import { slowMsOf } from './goal-options.js';
import { judge, type Judging } from './judge.js';

/** A goal's run is done when the last check has decided it, one way or the other. */
export type GoalOutcome = Exclude<RunOutcome, { status: 'done' }> | { status: 'done'; decision: GoalDecision };

/** Check, repair, check again, until the check decides. A goal takes follow-ups too; a task leaves them to its caller. */
export async function runRepairLoop(
  goal: Goal,
  agent: Agent,
  run: Run,
  how: Pick<Judging, 'reusesResult' | 'absence'> = {},
): Promise<GoalOutcome> {
  const { inbox, loop, context } = agent;
  const { log, flags } = context;
  const isTask = goal.origin === 'plan';
  for (let { reusesResult } = how; ; reusesResult = true) {
    const verified = await judgeUnlessSteered(goal, { ...how, reusesResult }, agent, run);
    if (verified?.verdict.outcome === 'not-run' && !(await inbox.hasSteer())) return notRun(goal, verified.verdict);

    const state = log.state.goal;
    const mayGoOn = state.attempts < goal.maxAttempts && state.impasse === undefined && !verified?.failsAsAsked;
    const objections = verified ? objectionsFor(goal, verified, state, flags) : [];
    let outcome: RunOutcome;
    if (!verified) outcome = await loop.work(run);
    else if (mayGoOn && verified.draft && verified.verdict.outcome === 'failed')
      outcome = await repair(
        goal,
        { ...verified, draft: verified.draft, findings: verified.verdict.findings },
        agent,
        run,
      );
    else if (mayGoOn && objections.length > 0) {
      log.record({ type: 'attempt', attempt: state.attempts + 1, content: verified.content });
      log.record({ type: 'sent-back', reason: 'findings', objections });
      log.record({ type: 'note', text: findingsNote(goal, objections, log.state.goal) });
      outcome = await loop.work(run);
    } else if (mayGoOn && verified.suspects.length > 0 && !state.sentBackFor.includes('failure')) {
      const objection = l10n.t('Tests of the changed code still fail. Are they the bug?');
      const names = verified.suspects.map(({ name }) => name);
      log.record({ type: 'sent-back', reason: 'failure', objections: [objection, ...names] });
      log.record({ type: 'note', text: await suspectsNote(goal, verified, context.cwd), isOutput: true });
      outcome = await loop.work(run);
    } else if (await (isTask ? inbox.hasSteer() : inbox.offerMore(run.signal, { asPartOfWork: true })))
      outcome = await loop.work(run);
    else {
      const decision = decideGoal(goal, verified, state, flags.open);
      const { status, message, impasse } = decision;
      log.record({ type: 'goal-end', status, message, impasse, attempts: state.attempts });
      return { status: 'done', decision };
    }
    if (outcome.status !== 'done') return outcome;
  }
}

/** Undefined if a steer comes during the runs that follow a pass. The results of the runs that had ended are kept. */
async function judgeUnlessSteered(
  goal: Goal,
  how: Pick<Judging, 'reusesResult' | 'absence'>,
  agent: Agent,
  run: Run,
): Promise<Verified | undefined> {
  let steered: AbortSignal | undefined;
  const interruptibly: Judging['interruptibly'] = (work) =>
    agent.inbox.untilSteered((signal) => work((steered = signal)));
  try {
    return await judge(
      goal,
      { ...how, signal: run.signal, review: agent.reviewerFor(run), interruptibly },
      agent.context,
    );
  } catch (error) {
    if (steered?.aborted && !run.signal.aborted) return undefined;
    throw error;
  }
}

/** What the model is to be sent back for. In a task that happens once. What the model then stands by goes to the user. */
function objectionsFor({ origin }: Goal, { verdict, content }: Verified, state: GoalState, flags: Flags): string[] {
  if (verdict.outcome === 'not-run') return [];
  if (state.isReturned)
    return [...new Set([...objectionsTo(verdict), ...flags.open.filter(isWarning).map(describeFinding)])];
  const standsByIt = state.lastCheckedAttempt?.content === content;
  const isSettled = state.sentBackFor.includes('findings') && (origin === 'plan' || standsByIt);
  return verdict.level === 'rejected' && !isSettled ? objectionsTo(verdict) : [];
}

function notRun({ command }: Goal, { summary, findings }: Verdict): GoalOutcome {
  const setUp = findings.find(({ kind }) => kind === 'set-up');
  if (setUp)
    return { status: 'failed', cause: 'set-up', reason: l10n.t('{0} cannot start: {1}', command, setUp.message) };
  const gaps = findings
    .filter(({ kind }) => ['not-run', 'network', 'running-app'].includes(kind))
    .map(({ message }) => message);
  return { status: 'failed', cause: 'not-run', reason: [`${summary}.`, ...gaps].join('\n') };
}

/** One attempt. With a slow suite, attempts go on while a run of just the failing tests still fails. */
async function repair(goal: Goal, first: Failure, { loop, context }: Agent, run: Run): Promise<RunOutcome> {
  const { verifier, buildSteps, log, config, cwd } = context;
  const isSlow = first.draft.ms >= slowMsOf(config.goal);
  for (let failure: Failure | undefined = first; failure;) {
    const { draft, failures } = failure;
    log.record({
      type: 'attempt',
      attempt: log.state.goal.attempts + 1,
      failing: failures.map(({ name }) => name),
      content: draft.content,
    });
    log.record({ type: 'note', text: await failureNote(goal, failure, log.state.goal, cwd), isOutput: true });
    const outcome = await loop.work(run);
    const { attempts, impasse } = log.state.goal;
    const isOver = attempts >= goal.maxAttempts || impasse !== undefined;
    if (outcome.status !== 'done' || !isSlow || isOver) return outcome;
    failure = await verifier.stillFailing(
      { ...goal, command: buildSteps.lineFor(goal.command), signal: run.signal },
      failures,
    );
  }
  return { status: 'done' };
}
