import noSandboxPrompt from '../../prompts/layers/no-sandbox.md';
import sandboxPrompt from '../../prompts/layers/sandbox.md';
import { ExternalLoop } from '../external/external-loop.js';
import { AgentPermissions } from '../external/permissions.js';
import type { Agent } from '../goal/agent.js';
import type { TaskGate } from '../goal/gate.js';
import { Conversation } from '../loop/conversation.js';
import { Inbox } from '../loop/inbox.js';
import { Orchestrator, type AgentLoop } from '../loop/orchestrator.js';
import { PromptBuilder, type PromptContributor } from '../loop/prompt/prompt-builder.js';
import { SteerQueue } from '../loop/steer-source.js';
import type { Run, RunOutcome } from '../protocol/run.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { AgentConfig } from '../runtime/config.js';
import type { Feature } from '../runtime/feature.js';
import { Runner } from '../runtime/runner.js';
import { createDefaultRegistry } from '../tools/default-registry.js';
import { ToolPipeline } from '../tools/pipeline.js';
import type { ToolRegistry } from '../tools/tool.js';

export interface AgentOptions {
  features: Feature[];
  gate: TaskGate;
  ownsDraft: boolean;
  /** Picks the agent's tools from the host's and the features'. */
  selectTools: (all: ToolRegistry) => ToolRegistry;
  reviewerFor: Agent['reviewerFor'];
  /** Throws if no run may start, or end as done. */
  requireSound?: () => void;
}

/** Builds the pipeline, the prompt, the loop and the runner from a context and its features. */
export function createAgent(context: AgentContext, options: AgentOptions): Agent {
  const { config, services, log, draft, approvals, meter } = context;
  const { features, gate, ownsDraft, selectTools, reviewerFor, requireSound = () => undefined } = options;
  const { router } = config;
  const tools = selectTools(toolsOf(config, features));
  for (const feature of features) log.subscribe((event) => feature.onEvent?.(event));

  const inbox = new Inbox(config.steerSource ?? new SteerQueue(), log, context.holds, config, (message) => {
    for (const feature of features) feature.onMessage?.(message);
  });
  const gates = features.flatMap((feature) => feature.gate ?? []);
  const hooks = [...(config.hooks ?? []), ...features.flatMap((feature) => feature.toolHook ?? [])];
  const pipeline = new ToolPipeline({
    registry: tools,
    files: draft.files,
    commands: draft.commands,
    ownsDraft,
    approvals,
    held: log.heldCalls,
    gates,
    hooks,
    secrets: services.scan,
    events: log,
  });
  const contributors = [...features.map((feature) => contributionOf(feature, tools)), sandboxFacts(context, tools)];
  const promptBuilder = promptBuilderFor(context, tools, contributors);
  log.timeline.add(promptBuilder);
  const conversation = new Conversation({ log, router, meter, promptBuilder, tools });
  const orchestrator = new Orchestrator({
    log,
    inbox,
    promptBuilder,
    conversation,
    pipeline,
    router,
    toolNames: tools.names(),
    maxCostUsd: () => services.policy().maxCostUsd,
    settings: config,
  });
  const external = new ExternalLoop({
    context,
    inbox,
    permissions: new AgentPermissions(context, tools, hooks),
    // An external agent gets none of a feature's tools, and so none of that feature's context.
    promptBuilder: promptBuilderFor(
      context,
      tools,
      features.filter((feature) => !feature.tools),
    ),
    afterChange: (signal) => Promise.all(gates.map((one) => one.afterCall(signal))),
  });
  const work = async (run: Run): Promise<RunOutcome> => {
    if (config.agent) return external.work(config.agent, run);
    await external.stop();
    return orchestrator.work(run);
  };
  const isSentBack = async (run: Run, steered: AbortSignal): Promise<boolean> => {
    for (const feature of features) if (await feature.onAnswer?.(AbortSignal.any([run.signal, steered]))) return true;
    return steered.aborted;
  };
  const loop: AgentLoop = {
    async work(run) {
      for (const feature of features) await feature.onWorkStart?.();
      for (;;) {
        const outcome = await work(run);
        if (outcome.status !== 'done' || !(await inbox.untilSteered((steered) => isSentBack(run, steered))))
          return outcome;
      }
    },
  };
  const runner = new Runner({ log, inbox, features: [external, ...features], signal: config.signal, requireSound });

  const dispose = async (): Promise<void> => {
    await runner.dispose();
    await disposeInOrder([external, ...features]);
  };
  const compact: Agent['compact'] = (run, focus) => conversation.compactor.compactAll(run, focus);
  const preview: Agent['preview'] = async () => (config.agent ? external.preview() : conversation.preview());
  const noteUsersChange = (path: string): void => features.forEach((feature) => feature.onUsersChange?.(path));
  return { context, inbox, loop, runner, gate, reviewerFor, preview, compact, noteUsersChange, dispose };
}

/** The host's tools, or else the default ones, and then those of the features. */
export function toolsOf(config: AgentConfig, features: Feature[]): ToolRegistry {
  return (config.tools ?? createDefaultRegistry()).with(features.flatMap(({ tools = [] }) => tools));
}

function promptBuilderFor(
  context: AgentContext,
  tools: ToolRegistry,
  contributors: PromptContributor[],
): PromptBuilder {
  const { cwd: root, config: sources, services, log, draft } = context;
  const redact = (text: string): string => services.scan.redact(text);
  const { workspace } = services;
  return new PromptBuilder({ root, workspace, log, changes: draft.changeSet, tools, sources, contributors, redact });
}

function sandboxFacts({ draft }: AgentContext, tools: ToolRegistry): PromptContributor {
  const describe = (): Promise<string[]> =>
    draft.commands.hasSandbox().then(
      (hasSandbox) => [(hasSandbox ? sandboxPrompt : noSandboxPrompt).trim()],
      // The first command reports a sandbox that is set up wrongly. Work that needs none goes on.
      () => [],
    );
  return { facts: () => (tools.get('shell') ? describe() : []) };
}

function contributionOf({ tools: own, context, reminders, facts }: Feature, tools: ToolRegistry): PromptContributor {
  return { reminders, facts, context: !own || own.some(({ name }) => tools.get(name)) ? context : undefined };
}

/** A feature that fails keeps no later one from being disposed. */
async function disposeInOrder([first, ...rest]: Feature[]): Promise<void> {
  try {
    await first?.dispose?.();
  } finally {
    if (rest.length > 0) await disposeInOrder(rest);
  }
}
