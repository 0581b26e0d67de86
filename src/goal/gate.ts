import { Mutex } from 'async-mutex';
import closedPrompt from '../../prompts/modes/closed.md';
import rewordingPrompt from '../../prompts/modes/rewording.md';
import { Refusal } from '../base/errors.js';
import { isReadOnlyAction } from '../protocol/action.js';
import { activeGoal } from '../protocol/state/goal.js';
import { checkOf, goalOf, needsPlan, type TaskState } from '../protocol/state/task.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { PermissionRequest } from '../tools/approvals.js';
import type { Gate } from '../tools/pipeline.js';
import type { Tool } from '../tools/tool.js';
import { isDocumentPath } from '../verify/honesty/paths.js';
import { asksToFixCheck, earlierFailuresMeant } from '../verify/outcome/task-words.js';
import { mayDefineCheck, defaultCheck } from '../verify/project/project-checks.js';
import { isWarning, withEarlierFlags, type Verdict } from '../verify/verdict.js';
import { handoffNote, objectionsTo } from './evidence.js';
import { limitsOf } from './goal-options.js';
import { judge, type Judging } from './judge.js';
import { adoptPlan, mayChange, readProject } from './plan-rules.js';

/** What stands between the model's calls and the work: a plan before a change, and a verdict before a handoff. */
export class TaskGate implements Gate {
  /** Agents that share the draft call side by side. */
  private readonly adopting = new Mutex();

  constructor(private readonly context: AgentContext) {}

  async admit(
    { action }: PermissionRequest,
    tool: Tool,
    signal: AbortSignal,
  ): Promise<Pick<PermissionRequest, 'verdict'>> {
    if (isReadOnlyAction(action)) return {};
    const reason = this.reasonToWait(tool);
    if (reason) throw new Refusal(reason.trim(), { fault: 'gated' });
    const verdict = action.kind === 'handoff' ? await this.verdictBeforeHandoff(signal) : undefined;
    return {
      verdict: verdict && { ...verdict, findings: withEarlierFlags(verdict.findings, this.context.flags.open) },
    };
  }

  /** The first change settles the task's check, whose baseline then runs while the model works. */
  async afterCall(signal: AbortSignal): Promise<void> {
    const { log, taskWork, verifier, buildSteps, config } = this.context;
    if (taskWork.hasWritten) await this.settlePlan(signal);
    const command = goalOf(this.task)?.command;
    if (!command || activeGoal(log.state.goal) || !(this.task.plan ?? taskWork.hasWritten)) return;
    const { timeoutMs } = limitsOf(config.goal);
    verifier.startBaseline({ command: buildSteps.lineFor(command), timeoutMs, signal });
  }

  /** Called before a verdict. A project that had no check may have got one, as a new project does. */
  async settleCheck(signal: AbortSignal, when: { isHandoff?: boolean } = {}): Promise<void> {
    const { taskWork, verifier } = this.context;
    await this.settlePlan(signal, when);
    await this.adopting.runExclusive(async () => {
      if (!this.task.lacksCheck || !taskWork.isDue) return;
      // Work cannot escape a check that earlier work brought by taking it away again.
      const earlier = taskWork.sharedPaths.some(mayDefineCheck) ? verifier.evidence?.command : undefined;
      const check = (await readProject(this.context, signal, defaultCheck))?.command ?? earlier;
      if (check) await adoptPlan(this.context, signal, check);
    });
  }

  /** Whether the task has something to check: work, the very failure that it was to mend, or a claim that it is blocked. */
  async isToBeChecked(signal: AbortSignal): Promise<boolean> {
    const { log, taskWork, verifier } = this.context;
    if (goalOf(this.task) && (await verifier.hasWork())) return true;
    const isBlocked = log.state.goal.impasse !== undefined;
    const asksForMend =
      asksToFixCheck(this.task.request?.text ?? '') || earlierFailuresMeant(taskWork.instructions({})).length > 0;
    const isAsked = !this.task.quick && (isBlocked || asksForMend);
    if (isAsked && needsPlan(this.task) && mayChange(this.context)) await adoptPlan(this.context, signal);
    return isAsked && (isBlocked || Boolean(this.task.plan?.check));
  }

  /** After the user has chosen quick mode, the verdict says that the code was not checked. */
  async noteUnchecked(signal: AbortSignal): Promise<void> {
    const { taskWork, verifier } = this.context;
    if (this.task.quick !== 'chosen' || !taskWork.isDue || !this.changesCode || !(await verifier.hasWork())) return;
    await verifier.verify({ command: '', absence: 'quick', timeoutMs: 0, slowMs: 0, allowsOldFailures: false, signal });
  }

  private get task(): TaskState {
    return this.context.log.state.task;
  }

  private get changesCode(): boolean {
    return !this.context.taskWork.paths.every(isDocumentPath);
  }

  private reasonToWait(tool: Tool): string | undefined {
    if (this.task.isRewording) return rewordingPrompt;
    if (this.task.isPlanUnread)
      return 'The user edited the plan. Read their version, and make this call again if it still fits.';
    return mayChange(this.context) || tool.runsBeforePlan ? undefined : closedPrompt;
  }

  /** Gives work that has no plan the project's check. In a task that was only inferred to be quick, only code gets one. */
  private settlePlan(signal: AbortSignal, { isHandoff = false } = {}): Promise<void> {
    const { taskWork } = this.context;
    return this.adopting.runExclusive(async () => {
      const { task } = this;
      if (task.plan || !taskWork.isDue) return;
      const isSmallTask = needsPlan(task) && mayChange(this.context);
      const isCodeChange =
        task.quick === 'inferred' && checkOf(task) === undefined && (taskWork.hasWritten || isHandoff);
      if (isSmallTask || (isCodeChange && this.changesCode)) await adoptPlan(this.context, signal);
    });
  }

  /** The command may commit the work. A failure or a warning goes to the model once, and after that to the user. */
  private async verdictBeforeHandoff(signal: AbortSignal): Promise<Verdict | undefined> {
    const { log, taskWork, verifier, config, cwd } = this.context;
    await this.settleCheck(signal, { isHandoff: true });
    const limits = limitsOf(config.goal);
    const goal = goalOf(this.task) ?? activeGoal(log.state.goal);
    if (!goal || !(await verifier.hasWork())) {
      await this.noteUnchecked(signal);
      return this.earlierVerdict(signal);
    }

    const absence: Judging['absence'] = this.task.isCheckDeclined ? 'declined' : undefined;
    const verified = await judge({ ...limits, ...goal }, { signal, absence, reusesResult: true }, this.context);
    const { verdict } = verified;
    const hasFailed = verdict.outcome === 'failed' && !verified.failsAsAsked;
    const reason = hasFailed ? 'failure' : verdict.findings.some(isWarning) ? 'findings' : undefined;
    if (!reason || log.state.goal.sentBackFor.includes(reason) || !taskWork.hasWritten || limits.maxAttempts === 0)
      return verdict;
    const objections = [...(reason === 'failure' ? [verdict.summary] : []), ...objectionsTo(verdict)];
    log.record({ type: 'sent-back', reason, objections });
    throw new Refusal(await handoffNote(verified, cwd), { fault: 'gated' });
  }

  /** For a task such as "commit it". If the user has since rejected a hunk or edited a file, the check runs again. */
  private async earlierVerdict(signal: AbortSignal): Promise<Verdict | undefined> {
    const { verifier, draft, config } = this.context;
    const latest = await verifier.latest();
    if (!latest?.stale) return latest;
    const { command } = latest;
    if (command === undefined || draft.changeSet.all().length === 0) return undefined;
    const check = { ...latest, command, timeoutMs: limitsOf(config.goal).timeoutMs };
    return (await judge(check, { signal, orEarlierWork: true, reusesResult: true }, this.context)).verdict;
  }
}
