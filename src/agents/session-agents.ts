import * as l10n from '@vscode/l10n';
import { warn } from '../base/callbacks.js';
import { Refusal } from '../base/errors.js';
import { summarise, type FileReview } from '../draft/review/change-manager.js';
import type { Agent } from '../goal/agent.js';
import { agreedCheck } from '../goal/runs.js';
import type { AgentLog } from '../loop/agent-log.js';
import { Monitor } from './monitor.js';
import type { Subagents } from './subagent.js';
import { openOffer, takeAttempt, takeOffer, workOf } from './take.js';

export interface WatchOptions {
  /** For each fix. Default: $0.50. */
  budgetUsd?: number | undefined;
  /** For each run of the check. */
  timeoutMs?: number | undefined;
  /** Saves within this time are checked once. Default: 300. */
  quietMs?: number | undefined;
}

/** What a host can do with the sub-agents. An id is that of an 'agent' event. */
export class Agents {
  /** By their commands. */
  private readonly monitors = new Map<string, { id: string; monitor: Monitor }>();

  constructor(
    private readonly parent: Agent,
    private readonly subagents: Subagents,
  ) {
    parent.context.log.subscribe((event) => event.type === 'decision' && event.write && this.saved(event.path));
  }

  /** False if that agent takes no more steers. */
  steer(id: string, message: string): boolean {
    const isTaken = this.subagents.pool.steer(id, message);
    if (isTaken) this.subagents.parent.log.record({ type: 'agent-steered', id, message });
    return isTaken;
  }

  /** Resolves when the agent has shut down. */
  stop(id: string): Promise<void> {
    return this.subagents.pool.stop(id);
  }

  /** Starts a monitor, which lives until it is stopped or the session ends, and returns its id. This is not a run. */
  watch(command: string, { budgetUsd, quietMs = 300, timeoutMs }: WatchOptions = {}): string {
    const { monitors, subagents } = this;
    const { pool, roles, parent } = subagents;
    const check = agreedCheck({ command, timeoutMs }, parent);
    if (budgetUsd !== undefined && !(budgetUsd > 0))
      throw new Refusal(`A fix needs a budget of more than $0, and not ${budgetUsd}.`);
    const known = monitors.get(check.command);
    if (known) return known.id;

    const monitor = new Monitor({ check, budgetUsd, quietMs }, subagents);
    const { id, ended } = pool.spawn({ role: 'monitor', task: check.command }, async (handle) => {
      await roles.load(await parent.project());
      return monitor.watch(handle).catch((error: unknown) => {
        if (!pool.signal.aborted) throw error;
        return { outcome: 'stopped', detail: l10n.t('Its chat was closed or reloaded.') };
      });
    });
    monitors.set(check.command, { id, monitor });
    ended.finally(() => monitors.delete(check.command)).catch((error: unknown) => warn('watch', error));
    return id;
  }

  /** Tells the monitors that a file has been saved. */
  saved(path: string): void {
    for (const { monitor } of this.monitors.values()) monitor.saved(path);
  }

  /** The changes of an attempt, or of a monitor's fix. */
  changesOf(id: string): FileReview[] {
    const { forms } = this.parent.context.services;
    const changes = workOf(id, this.log.timeline.since(1))?.changes.map((change) => forms.loadChange(change)) ?? [];
    return changes.map((change) => ({ ...summarise(change), base: change.base, draft: change.draft }));
  }

  /** Stages those changes and verifies the draft, as a run. An attempt replaces the attempt that was staged before. */
  take(id: string): Promise<void> {
    const { parent } = this;
    const isOffer = this.log.timeline.since(1).some((event) => event.type === 'offer' && event.id === id);
    return parent.runner.compute((run) => (isOffer ? takeOffer(id, parent, run) : takeAttempt(id, parent, run, true)));
  }

  /** Turns down a monitor's fix. */
  dismiss(id: string): void {
    if (openOffer(id, this.log.timeline.since(1))) this.log.record({ type: 'offer-closed', id, answer: 'dismissed' });
  }

  /** Logs what has become of a comparison's suggestion, for the insights. */
  answerSuggestion(comparison: string, answer: 'applied' | 'dismissed'): void {
    this.log.record({ type: 'suggestion', comparison, answer });
  }

  private get log(): AgentLog {
    return this.parent.context.log;
  }
}
