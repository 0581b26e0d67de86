// Builds a session's configuration from the process's arguments and environment.
import { messageOf } from '../base/errors.js';
import type { SecurityConfig } from '../guard/policy-file.js';
import { OpenAICompatibleProvider } from '../model/openai/openai-compatible.js';
import { ModelError } from '../model/provider.js';
import { ModelRouter } from '../model/router.js';
import type { SessionConfig } from '../session/types.js';
import { UsageError } from './usage-error.js';

export interface HostOptions {
  model?: string | undefined;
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

const OPENAI_URL = 'https://api.openai.com/v1';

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
export function noModel(): ModelRouter {
  const complete = (): Promise<never> => Promise.reject(new ModelError('not-found', 'No model is set up.'));
  return new ModelRouter([{ model: 'none', complete }]);
}

function routerFor(options: HostOptions): ModelRouter {
  const model = modelName(options);
  const { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: apiKey } = process.env;
  if (!model)
    throw new UsageError(
      'Name a model with --model or TILLER_MODEL. Its server is OPENAI_BASE_URL, and its key OPENAI_API_KEY.',
    );
  try {
    const provider = new OpenAICompatibleProvider({ baseURL: baseURL || OPENAI_URL, apiKey, model });
    return new ModelRouter([provider], 'ordered', options.budget);
  } catch (cause) {
    throw new UsageError(`OPENAI_BASE_URL is wrong. ${messageOf(cause)}`, { cause });
  }
}
