// Builds a session's configuration from the process's arguments and environment.
import { messageOf } from '../base/errors.js';
import { agentNamed } from '../external/find-agents.js';
import type { SecurityConfig } from '../guard/policy-file.js';
import { serverFromEnvironment } from '../model/environment.js';
import { ServerModel } from '../model/http/server-model.js';
import { noModel } from '../model/no-model.js';
import { ModelRouter } from '../model/router.js';
import type { Effort } from '../protocol/effort.js';
import type { SessionConfig } from '../session/types.js';
import { UsageError } from './usage-error.js';

export interface HostOptions {
  model?: string | undefined;
  /** An external agent's id, or its command line. */
  agent?: string | undefined;
  effort?: Effort | undefined;
  yes?: boolean | undefined;
  /** Allow rules, beside those of the policy files. */
  allow?: string[] | undefined;
  sandbox?: SecurityConfig['sandboxMode'];
  maxTurns?: number | undefined;
  budget?: number | undefined;
  attempts?: number | undefined;
  /** In seconds, for each run of a check. */
  timeout?: number | undefined;
}

/** Plans are approved automatically, because a plan permits nothing that the guard would refuse. */
export function hostConfig(options: HostOptions, router = routerFor(options)): Omit<SessionConfig, 'cwd'> {
  const { yes, allow, sandbox, maxTurns, attempts, timeout } = options;
  return {
    router,
    agent: agentFor(options),
    maxIterations: maxTurns,
    autoApprovePlans: 'always',
    goal: { maxAttempts: attempts, timeoutMs: timeout && timeout * 1000 },
    security: {
      ...(yes && { requireApproval: false }),
      ...(allow && { allow }),
      ...(sandbox && { sandboxMode: sandbox }),
    },
  };
}

/** Fails at start-up if no model is set, instead of in the first job. */
export function requireModel(options: HostOptions): void {
  hostConfig(options);
}

/** Who does the work, for a report. */
export function modelName({ model, agent }: HostOptions): string | undefined {
  return agent ? [agent, model].filter(Boolean).join(' ') : model || process.env.TILLER_MODEL || undefined;
}

/** With an agent, `--model` names one of the agent's models. */
function agentFor({ agent, model }: HostOptions): SessionConfig['agent'] {
  try {
    return agent ? { ...agentNamed(agent), options: model ? { model } : {} } : undefined;
  } catch (cause) {
    throw new UsageError(`--agent is wrong. ${messageOf(cause)}`, { cause });
  }
}

export function routerFor(options: HostOptions): ModelRouter {
  if (options.agent) return noModel().with({ budgetUsd: options.budget ?? 0 });
  const model = modelName(options);
  if (!model)
    throw new UsageError(
      'Name a model with --model or TILLER_MODEL, or an agent with --agent. Its server is OPENAI_BASE_URL, and its key OPENAI_API_KEY or, for Claude, ANTHROPIC_API_KEY.',
    );
  const { variable, ...server } = serverFromEnvironment(model);
  try {
    const provider = new ServerModel({ ...server, model, effort: options.effort });
    return new ModelRouter([provider], 'ordered', options.budget);
  } catch (cause) {
    throw new UsageError(`${variable} is wrong. ${messageOf(cause)}`, { cause });
  }
}
