import type { Workspace } from '../draft/files/workspace.js';
import { TaskGate } from '../goal/gate.js';
import { followMode } from '../goal/task.js';
import { networkRules } from '../guard/rules.js';
import { createLoop, type Loop } from '../loop/create-loop.js';
import { Inbox } from '../loop/inbox.js';
import { PromptBuilder, type PromptBuilderParts } from '../loop/prompt/prompt-builder.js';
import { SteerQueue } from '../loop/steer-source.js';
import type { Home } from '../store/home.js';
import { CommandHooks } from '../tools/command-hooks.js';
import { ToolPipeline, type Gate } from '../tools/pipeline.js';
import type { ToolRegistry } from '../tools/tool.js';
import { BuildSteps } from '../verify/check/build-steps.js';
import type { CheckHistory } from '../verify/check/check-history.js';
import { CheckNetwork } from '../verify/check/check-network.js';
import { TimeLimits } from '../verify/check/time-limits.js';
import { DEFAULT_THRESHOLDS, withThresholds } from '../verify/verdict.js';
import { Verifier } from '../verify/verifier.js';
import type { Drafting } from './create-draft.js';
import type { Guarding } from './create-guard.js';
import type { Recording } from './create-record.js';
import type { SessionConfig } from './types.js';

export interface WorkParts extends Recording, Guarding, Drafting, Pick<PromptBuilderParts, 'lessons' | 'roles'> {
  runId: string;
  home: Home;
  /** The user's own, from which the prompt is read, whatever the draft lies over. */
  workspace: Workspace;
  checks: CheckHistory;
  registry: ToolRegistry;
  ratingOf: (content: string) => number | undefined;
}

export interface Working extends Loop {
  verifier: Verifier;
  buildSteps: BuildSteps;
  taskGate: TaskGate;
  inbox: Inbox;
  commandHooks: CommandHooks;
}

/** What any agent works with: the verifier, the tool pipeline, the inbox, the prompt and the loop around them. `gateOf` picks the gate for its calls. */
export function wireWork(config: SessionConfig, parts: WorkParts, gateOf: (own: Gate) => Gate | undefined): Working {
  const {
    runId,
    home,
    events,
    timeline,
    workflow,
    state,
    changeSet: changes,
    commands,
    policy,
    scan,
    registry,
  } = parts;
  const root = home.workspace;
  const network = new CheckNetwork({
    root,
    approvals: parts.approvals,
    allowed: () => ({ byRule: networkRules(policy()).allowed, byAnswer: parts.grants.namesOf('check-network') }),
  });
  const verifier = timeline.add(
    new Verifier(
      {
        ...parts,
        root,
        changes,
        network,
        history: parts.checks,
        limits: new TimeLimits(home.timeLimits),
        host: config,
      },
      withThresholds(DEFAULT_THRESHOLDS, config.thresholds ?? {}),
    ),
  );

  const buildSteps = timeline.add(new BuildSteps(parts.approvals, events, () => policy().requireApproval));
  const taskGate = new TaskGate({ ...parts, cwd: root, verifier, buildSteps, settings: config });

  const commandHooks = new CommandHooks({ session: { runId, cwd: root }, policy, commands, events });
  const pipeline = new ToolPipeline({
    ...parts,
    gate: gateOf(taskGate),
    hooks: [...(config.hooks ?? []), commandHooks],
    secrets: scan,
  });
  const inbox = new Inbox(config.steerSource ?? new SteerQueue(), events, config, (queued) =>
    followMode(queued, { ...parts, settings: config }),
  );
  const reminders = (): string[] => [...workflow.reminders(), ...state.reminders()];
  const servers = (): string[] => (registry.get('mcp_find') ? parts.servers.names() : []);
  const promptBuilder = timeline.add(
    new PromptBuilder({
      ...parts,
      root,
      changes,
      sources: config,
      reminders,
      servers,
      redact: (text) => scan.redact(text),
    }),
  );
  const loop = createLoop({
    ...{ ...parts, inbox, promptBuilder, pipeline, router: config.router, settings: config },
    tools: registry.specs(),
    maxCostUsd: () => policy().maxCostUsd,
    redact: (text) => scan.settle().then(() => scan.redact(text)),
  });
  return { ...loop, verifier, buildSteps, taskGate, inbox, commandHooks };
}
