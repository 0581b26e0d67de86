// Builds a session's configuration from the process's arguments and environment.
import { messageOf } from '../base/errors.js';
import type { SecurityConfig } from '../guard/policy-file.js';
import { serverFromEnvironment } from '../model/environment.js';
import { ServerModel } from '../model/http/server-model.js';
import { ModelError } from '../model/provider.js';
import { ModelRouter } from '../model/router.js';
import type { Effort } from '../protocol/effort.js';
import type { SessionConfig } from '../session/types.js';
import { UsageError } from './usage-error.js';

export interface HostOptions {
  model?: string | undefined;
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
  routerFor(options);
}

export function modelName({ model }: HostOptions): string | undefined {
  return model || process.env.TILLER_MODEL || undefined;
}

/** The router of a session that only reviews or checks. */
export function noModel(reason = 'No model is set up.'): ModelRouter {
  const complete = (): Promise<never> => Promise.reject(new ModelError('not-found', reason));
  return new ModelRouter([{ model: 'none', complete }]);
}

export function routerFor(options: HostOptions): ModelRouter {
  const model = modelName(options);
  if (!model)
    throw new UsageError(
      'Name a model with --model or TILLER_MODEL. Its server is OPENAI_BASE_URL, and its key OPENAI_API_KEY or, for Claude, ANTHROPIC_API_KEY.',
    );
  const { variable, ...server } = serverFromEnvironment(model);
  try {
    const provider = new ServerModel({ ...server, model, effort: options.effort });
    return new ModelRouter([provider], 'ordered', options.budget);
  } catch (cause) {
    throw new UsageError(`${variable} is wrong. ${messageOf(cause)}`, { cause });
  }
}
