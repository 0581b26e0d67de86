import * as l10n from '@vscode/l10n';
import { Monitor } from '../agents/monitor.js';
import { openOffer, takeAttempt, takeOffer, workOf } from '../agents/take.js';
import { Refusal } from '../base/errors.js';
import { summarise, type FileReview } from '../draft/review/change-manager.js';
import { agreedCheck, type AgentRunParts } from './agent-runs.js';
import type { Agents, WatchOptions } from './agent-types.js';
import { warn } from './recorder.js';
import { valueOf } from './runs.js';

/** The calls of a host to the agents beside the main one. */
export class SessionAgents implements Agents {
  private readonly monitors = new Map<string, { id: string; monitor: Monitor }>();

  constructor(private readonly parts: AgentRunParts) {}

  steer(id: string, message: string): boolean {
    return this.parts.team.steer(id, message);
  }

  stop(id: string): Promise<void> {
    return this.parts.team.stop(id);
  }

  watch(command: string, { budgetUsd = 0.5, quietMs = 300, timeoutMs }: WatchOptions = {}): string {
    const { parts, monitors } = this;
    const check = agreedCheck({ command, timeoutMs }, parts);
    if (!(budgetUsd > 0)) throw new Refusal(`A fix needs a budget of more than $0, and not ${budgetUsd}.`);
    const known = monitors.get(check.command);
    if (known) return known.id;

    const monitor = new Monitor({ check, budgetUsd, quietMs }, parts);
    const { id, ended } = parts.team.spawn({ role: 'monitor', task: check.command }, async (agent) => {
      await parts.roles.load(await parts.project());
      return monitor.watch(agent).catch((error: unknown) => {
        if (!parts.team.signal.aborted) throw error;
        return { outcome: 'stopped', detail: l10n.t('Its chat was closed or reloaded.') };
      });
    });
    monitors.set(check.command, { id, monitor });
    ended.finally(() => monitors.delete(check.command)).catch((error: unknown) => warn('watch', error));
    return id;
  }

  saved(path: string): void {
    for (const { monitor } of this.monitors.values()) monitor.saved(path);
  }

  changesOf(id: string): FileReview[] {
    const { timeline, forms } = this.parts;
    const changes = workOf(id, timeline.since(1))?.changes.map((change) => forms.loadChange(change)) ?? [];
    return changes.map((change) => ({ ...summarise(change), base: change.base, draft: change.draft }));
  }

  take(id: string): Promise<void> {
    const { parts } = this;
    const isOffer = parts.timeline.since(1).some((event) => event.type === 'offer' && event.id === id);
    return valueOf(parts.runner, (run) => (isOffer ? takeOffer(id, parts, run) : takeAttempt(id, parts, run, true)));
  }

  dismiss(id: string): void {
    const { timeline, events } = this.parts;
    if (openOffer(id, timeline.since(1))) events.record({ type: 'offer-closed', id, answer: 'dismissed' });
  }

  answerSuggestion(comparison: string, answer: 'applied' | 'dismissed'): void {
    this.parts.events.record({ type: 'suggestion', comparison, answer });
  }
}
