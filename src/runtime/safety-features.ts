// The features that put the user's secrets, policy and hooks into effect.
import { warn } from '../base/callbacks.js';
import { ConfigError } from '../guard/config-file.js';
import { ineffectiveSettings } from '../guard/policy.js';
import { CommandHooks } from '../tools/command-hooks.js';
import type { AgentContext } from './agent-context.js';
import type { Feature } from './feature.js';
import { warner } from './warnings.js';

/** Makes the secrets known before a run's first words are logged. A run within another has that run's search. */
export function secretsFeature({ services, config }: AgentContext, lifetime?: AbortSignal): Feature {
  return {
    async onRunStart({ signal, within }) {
      if (within) return;
      const scanning = services.scan.begin(lifetime ?? signal);
      // The router gets ready while the file thread searches.
      config.router.prepare();
      await scanning;
    },
  };
}

/** Warns of parts of the policy that have no effect, and asks for trust in what the model has just added to it. */
export function policyFeature({ cwd, services, log, approvals }: AgentContext, toolNames: string[]): Feature {
  const warnOnce = warner('idle-policy', log);
  return {
    onRunStart() {
      try {
        warnOnce(ineffectiveSettings(services.policy(), cwd, toolNames));
      } catch (error) {
        // The run itself ends with a policy's error.
        if (!(error instanceof ConfigError)) throw error;
      }
    },
    async onRunEnd(_, { turns, signal }) {
      // A question that is stopped is a no.
      if (turns > 0) await approvals.offerPolicy(signal).catch(() => undefined);
    },
  };
}

/** The user's own commands around each call, and at the end of each run that asked the model. */
export function hooksFeature({ cwd, services: { runId, policy }, log, draft }: AgentContext): Feature {
  const hooks = new CommandHooks({ session: { runId, cwd }, policy, commands: draft.commands, events: log });
  return {
    toolHook: hooks,
    async onRunEnd({ status }, { turns, answer, signal }) {
      if (turns === 0) return;
      const changedFiles = draft.changeSet.all().map(({ path }) => path);
      await hooks.end({ status, answer, changedFiles }, signal).catch((error: unknown) => warn('end hook', error));
    },
  };
}
