import { TaskWork } from '../draft/work/task-work.js';
import { networkRules } from '../guard/rules.js';
import type { AgentLog } from '../loop/agent-log.js';
import { createConsult, type ConsultFor } from '../loop/consult.js';
import { Holds } from '../loop/holds.js';
import { Meter } from '../loop/meter.js';
import { ProjectFiles } from '../loop/prompt/project-files.js';
import type { Finding } from '../protocol/events/verdicts.js';
import { costLimitUsd } from '../protocol/run.js';
import type { Approvals } from '../tools/approvals.js';
import { BuildSteps } from '../verify/check/build-steps.js';
import { CheckNetwork } from '../verify/check/check-network.js';
import type { KeepWaiting } from '../verify/check/check.js';
import { TimeLimits } from '../verify/check/time-limits.js';
import { Flags } from '../verify/flags.js';
import { DEFAULT_THRESHOLDS, withThresholds } from '../verify/verdict.js';
import { Verifier } from '../verify/verifier.js';
import type { AgentConfig } from './config.js';
import type { Draft } from './draft.js';
import type { Services } from './services.js';

/** One agent's log, draft and verifier. Features are built on it, and the agent's loop is then built from the features. */
export class AgentContext {
  readonly cwd: string;
  readonly holds = new Holds();
  readonly taskWork: TaskWork;
  readonly flags: Flags;
  readonly verifier: Verifier;
  readonly buildSteps: BuildSteps;
  /** Features add to this list what they find against the whole draft. Each verdict then has those findings too. */
  readonly findingSources: ((signal: AbortSignal) => Promise<Finding[]>)[] = [];
  readonly meter: Meter;
  readonly consultFor: ConsultFor;

  constructor(
    readonly services: Services,
    readonly config: AgentConfig,
    readonly log: AgentLog,
    readonly draft: Draft,
    readonly approvals: Approvals,
    keepWaiting?: KeepWaiting,
  ) {
    const { home, workspace, forms, ratings, checkHistory, scan, grants, policy } = services;
    const { timeline } = log;
    const { router } = config;
    const root = home.workspace;
    this.cwd = root;
    this.taskWork = timeline.add(new TaskWork(forms));
    this.flags = timeline.add(new Flags(forms));
    this.buildSteps = timeline.add(new BuildSteps(approvals, log, () => policy().requireApproval));
    log.subscribe((event) => 'seq' in event && checkHistory.apply(event));

    const network = new CheckNetwork({
      root,
      approvals,
      allowed: () => ({ byRule: networkRules(policy()).allowed, byAnswer: grants.namesOf('check-network') }),
    });
    const verifier = new Verifier(
      {
        root,
        workspace,
        changes: draft.changeSet,
        commands: draft.commands,
        taskWork: this.taskWork,
        flags: this.flags,
        history: checkHistory,
        limits: new TimeLimits(home.timeLimits),
        approvals,
        network,
        scan,
        events: log,
        host: { keepWaiting },
        findingSources: this.findingSources,
        ratingOf: (content) => ratings.ratings().findLast((rating) => rating.content === content)?.stars,
      },
      withThresholds(DEFAULT_THRESHOLDS, config.thresholds ?? {}),
    );
    this.verifier = timeline.add(verifier);

    this.meter = new Meter(() => costLimitUsd(router.budgetUsd, policy().maxCostUsd) < Infinity, log);
    const redact = (text: string): Promise<string> => scan.settle().then(() => scan.redact(text));
    this.consultFor = createConsult({ router, meter: this.meter, events: log, redact });
  }

  /** The interpreter that the user has selected. */
  get python(): string | undefined {
    return this.config.python?.();
  }

  /** The user's files as they are now, for what the prompt reads from them. */
  project(): Promise<ProjectFiles> {
    return ProjectFiles.open(this.cwd, this.services.workspace);
  }
}
