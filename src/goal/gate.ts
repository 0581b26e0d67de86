import { Mutex } from 'async-mutex';
import closedPrompt from '../../prompts/modes/closed.md';
import { Refusal } from '../base/errors.js';
import type { TaskWork } from '../draft/work/task-work.js';
import { changesNothing } from '../guard/action.js';
import type { PermissionRequest } from '../tools/approvals.js';
import type { Gate } from '../tools/pipeline.js';
import type { Flags } from '../verify/flags.js';
import { isDocumentPath } from '../verify/honesty/paths.js';
import { asksToMendCheck, earlierFailuresMeant } from '../verify/outcome/task-words.js';
import { isWarning, withEarlierFlags, type Verdict } from '../verify/verdict.js';
import { handoffNote, objectionsTo } from './evidence.js';
import { limitsOf } from './goal-options.js';
import type { GoalState } from './goal-state.js';
import { judge, type JudgeParts, type Judging } from './judge.js';
import { mayDefineCheck, ownCheck } from './project-checks.js';
import { adoptPlan, isApprovedUnseen, readProject, type PlanParts } from './tools/plan.js';

export type GateParts = PlanParts & JudgeParts & { state: GoalState; taskWork: TaskWork; flags: Flags };

/** Whether the draft may be changed now: the task has a plan, needs none, or takes its first change for one. */
export function mayChange(parts: Pick<PlanParts, 'workflow' | 'policy' | 'settings'>): boolean {
  const { needsPlan, phase } = parts.workflow;
  return !needsPlan || (phase === 'discuss' && isApprovedUnseen(1, parts));
}

/** What stands between the model's calls and the work: a plan before a change, and a verdict before a handoff. */
export class TaskGate implements Gate {
  /** Agents that share the draft call side by side. */
  private readonly adopting = new Mutex();

  constructor(private readonly parts: GateParts) {}

  async admit({ tool, action }: PermissionRequest, signal: AbortSignal): Promise<Pick<PermissionRequest, 'verdict'>> {
    if (changesNothing(action)) return {};
    const isShut = !mayChange(this.parts) && tool !== 'shell';
    const reason = this.parts.workflow.hold() ?? (isShut ? closedPrompt.trim() : undefined);
    if (reason) throw new Refusal(reason, { fault: 'gated' });
    const verdict = action.kind === 'handoff' ? await this.verdictBeforeHandoff(signal) : undefined;
    return { verdict: verdict && { ...verdict, findings: withEarlierFlags(verdict.findings, this.parts.flags.open) } };
  }

  /** The first change settles the task's check, whose baseline then runs while the model works. */
  async afterCall(signal: AbortSignal): Promise<void> {
    const { workflow, state, taskWork, verifier, buildSteps, settings } = this.parts;
    if (taskWork.hasWritten) await this.settlePlan(signal);
    const { goal, plan } = workflow;
    if (!goal?.command || state.active || !(plan ?? taskWork.hasWritten)) return;
    const { timeoutMs } = limitsOf(settings.goal);
    verifier.startBaseline({ command: buildSteps.lineFor(goal.command), timeoutMs, signal });
  }

  /** Gives work that has no plan the project's check. In a task that was only inferred to be quick, that is for code alone. */
  private settlePlan(signal: AbortSignal, { isHandoff = false } = {}): Promise<void> {
    const { workflow, taskWork } = this.parts;
    return this.adopting.runExclusive(async () => {
      if (workflow.plan || !taskWork.isDue) return;
      const isSmallTask = workflow.needsPlan && mayChange(this.parts);
      const isCodeChange =
        workflow.quick === 'inferred' && workflow.check === undefined && (taskWork.hasWritten || isHandoff);
      if (isSmallTask || (isCodeChange && this.changesCode)) await adoptPlan(this.parts, signal);
    });
  }

  /** Before a verdict. A project that had no check may have got one, as a new project does. */
  async settleCheck(signal: AbortSignal, when: { isHandoff?: boolean } = {}): Promise<void> {
    const { workflow, taskWork, verifier } = this.parts;
    await this.settlePlan(signal, when);
    await this.adopting.runExclusive(async () => {
      if (!workflow.lacksCheck || !taskWork.isDue) return;
      // Work cannot escape a check that earlier work brought by taking it away again.
      const earlier = taskWork.sharedPaths.some(mayDefineCheck) ? verifier.evidence?.command : undefined;
      const check = (await readProject(this.parts, signal, ownCheck))?.command ?? earlier;
      if (check) await adoptPlan(this.parts, signal, check);
    });
  }

  /** Whether the task has something to check: work, the very failure that it was to mend, or a claim that it is blocked. */
  async isToBeChecked(signal: AbortSignal): Promise<boolean> {
    const { workflow, state, taskWork, verifier } = this.parts;
    if (workflow.goal && (await verifier.hasWork())) return true;
    const isBlocked = state.impasse !== undefined;
    const asksForMend =
      asksToMendCheck(workflow.task?.text ?? '') || earlierFailuresMeant(taskWork.instructions({})).length > 0;
    const isAsked = !workflow.quick && (isBlocked || asksForMend);
    if (isAsked && workflow.needsPlan && mayChange(this.parts)) await adoptPlan(this.parts, signal);
    return isAsked && (isBlocked || Boolean(workflow.plan?.check));
  }

  /** After the user has chosen quick mode, the verdict says that the code was not checked. */
  async noteUnchecked(signal: AbortSignal): Promise<void> {
    const { workflow, taskWork, verifier } = this.parts;
    if (workflow.quick !== 'chosen' || !taskWork.isDue || !this.changesCode || !(await verifier.hasWork())) return;
    await verifier.verify({ command: '', absence: 'quick', timeoutMs: 0, slowMs: 0, allowsOldFailures: false, signal });
  }

  private get changesCode(): boolean {
    return !this.parts.taskWork.paths.every(isDocumentPath);
  }

  /** The command may commit the work. What is wrong with that goes to the model once, and after that to the user. */
  private async verdictBeforeHandoff(signal: AbortSignal): Promise<Verdict | undefined> {
    const { workflow, state, taskWork, verifier, events, settings, cwd } = this.parts;
    await this.settleCheck(signal, { isHandoff: true });
    const limits = limitsOf(settings.goal);
    const goal = workflow.goal ?? state.active;
    if (!goal || !(await verifier.hasWork())) {
      await this.noteUnchecked(signal);
      return this.earlierVerdict(signal);
    }

    const absence: Judging['absence'] = workflow.isCheckDeclined ? 'declined' : undefined;
    const verified = await judge({ ...limits, ...goal }, { signal, absence, reusesResult: true }, this.parts);
    const { verdict } = verified;
    const hasFailed = verdict.outcome === 'failed' && !verified.failsAsAsked;
    const reason = hasFailed ? 'failure' : verdict.findings.some(isWarning) ? 'findings' : undefined;
    if (!reason || state.sentBackFor.has(reason) || !taskWork.hasWritten || limits.maxAttempts === 0) return verdict;
    const objections = [...(reason === 'failure' ? [verdict.summary] : []), ...objectionsTo(verdict)];
    events.record({ type: 'sent-back', reason, objections });
    throw new Refusal(await handoffNote(verified, cwd), { fault: 'gated' });
  }

  /** For a task such as "commit it". If the user has since rejected a hunk or edited a file, the check runs again. */
  private async earlierVerdict(signal: AbortSignal): Promise<Verdict | undefined> {
    const { verifier, changeSet, settings } = this.parts;
    const latest = await verifier.latest();
    if (!latest?.stale) return latest;
    const { command } = latest;
    if (command === undefined || changeSet.all().length === 0) return undefined;
    const check = { ...latest, command, timeoutMs: limitsOf(settings.goal).timeoutMs };
    return (await judge(check, { signal, orEarlierWork: true, reusesResult: true }, this.parts)).verdict;
  }
}
