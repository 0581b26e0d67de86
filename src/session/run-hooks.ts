import type { ChangeSet } from '../draft/changes/change-set.js';
import { ConfigError } from '../guard/config-file.js';
import { idlePartsOf } from '../guard/policy.js';
import { meritsOf } from '../memory/insights.js';
import type { ModelRouter } from '../model/router.js';
import type { Events } from '../protocol/events/events.js';
import type { Home } from '../store/home.js';
import type { CommandHooks } from '../tools/command-hooks.js';
import type { Verifier } from '../verify/verifier.js';
import type { Guarding } from './create-guard.js';
import { warn } from './recorder.js';
import type { RunHooks } from './runner.js';

export interface BookendParts extends Guarding {
  home: Home;
  router: ModelRouter;
  tools: string[];
  hooks: CommandHooks;
  changeSet: ChangeSet;
  verifier: Verifier;
  events: Events;
}

/** Secrets are known before a run's first words are logged. Hooks hear of the end of each run that asked the model. */
export function runHooksOf(parts: BookendParts): RunHooks {
  const { scan, servers, approvals, hooks, changeSet, verifier, events, router } = parts;
  const told = new Set<string>();
  const tellOnce = (kind: 'mcp-file' | 'idle-policy', messages: string[]): void => {
    for (const message of messages.filter((text) => !told.has(text))) {
      told.add(message);
      events.record({ type: 'warning', warning: { kind, message } });
    }
  };
  return {
    async begin({ signal }) {
      const scanning = scan.begin(signal);
      // While the file thread searches.
      router.prepare();
      await scanning;
      tellOnce('mcp-file', servers.survey());
      tellOnce('idle-policy', idleParts(parts));
      if (router.strategy === 'capability') router.merits = await meritsOf(parts.home).catch(() => router.merits);
    },
    async end({ status }, { turns, answer, signal }) {
      await verifier.stopBaseline();
      if (turns === 0) return;
      // A question that is stopped is a no.
      await approvals.offerPolicy(signal).catch(() => undefined);
      const changedFiles = changeSet.all().map(({ path }) => path);
      await hooks.end({ status, answer, changedFiles }, signal).catch((error: unknown) => warn('end hook', error));
    },
  };
}

function idleParts({ policy, home, tools }: BookendParts): string[] {
  try {
    return idlePartsOf(policy(), home.workspace, tools);
  } catch (error) {
    // The run itself ends with that.
    if (error instanceof ConfigError) return [];
    throw error;
  }
}
