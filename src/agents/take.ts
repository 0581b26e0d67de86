// Bringing another agent's work into the main draft, where the user reviews it like any other.

import * as l10n from '@vscode/l10n';
import takenPrompt from '../../prompts/agents/taken.md';
import { Refusal } from '../base/errors.js';
import type { ChangeSerializer } from '../draft/changes/change-serializer.js';
import type { Agent } from '../goal/agent.js';
import { slowMsOf } from '../goal/goal-options.js';
import type { AgentWork, AgreedCheck } from '../protocol/events/agents.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import type { RemovedWork } from '../protocol/events/removed-work.js';
import type { Rank } from '../protocol/events/verdicts.js';
import type { Run } from '../protocol/run.js';
import type { Timeline } from '../protocol/timeline.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';
import { Flags } from '../verify/flags.js';
import { noteUserActions } from './account.js';
import { standingOf } from './ranking.js';
import { editsToStage, editsToUnstage, requireNoOverlap } from './restage.js';

type Offer = Extract<LoggedEvent, { type: 'offer' }>;

const MAX_FILES_NAMED = 30;

/** Stages an attempt, after taking out the attempt of the same comparison that was staged before. */
export async function takeAttempt(id: string, parent: Agent, run: Run, isUsersChoice?: true): Promise<void> {
  const { log, draft, services } = parent.context;
  const events = log.timeline.inForce();
  const comparison = events
    .filter((event) => event.type === 'comparison')
    .find(({ attempts }) => attempts.some((one) => one.id === id));
  const attempt = comparison?.attempts.find((one) => one.id === id);
  if (!comparison || !attempt?.changes.length) throw new Refusal(l10n.t('That attempt has no changes to take.'));
  const last = events.filter((event) => event.type === 'taken').findLast((taken) => taken.comparison === comparison.id);
  const earlier = comparison.attempts.find((one) => one.id === last?.id);
  const since = events.filter(({ seq }) => seq > (last?.seq ?? 0));
  const removals = earlier ? editsToUnstage(earlier, since, services.forms) : [];
  await requireNoOverlap([...removals, ...editsToStage(attempt, services.forms)], draft.changeSet);
  for (const { path, seen, written } of removals) await draft.changeSet.stage(path, seen, written);
  log.record({ type: 'taken', comparison: comparison.id, id, model: attempt.model, isUsersChoice });
  await stage(attempt, attempt.outcome === 'done' ? attempt.detail : '', parent.context);
  if (comparison.check) await verifyAgain(comparison.check, parent, run, standingOf(attempt, comparison.attempts));
}

export async function takeOffer(id: string, parent: Agent, run: Run): Promise<void> {
  const { log, draft, services } = parent.context;
  const offer = openOffer(id, log.timeline.since(1));
  if (!offer) throw new Refusal(l10n.t('That fix is no longer on offer.'));
  await requireNoOverlap(editsToStage(offer, services.forms), draft.changeSet);
  log.record({ type: 'offer-closed', id, answer: 'taken' });
  await stage(offer, offer.answer, parent.context);
  noteUserActions(id, log, { hasOwnDraft: true });
  await verifyAgain(offer.check, parent, run);
}

/** The fix that a monitor has on offer. */
export function openOffer(id: string, events: LoggedEvent[]): Offer | undefined {
  const last = events.findLast((event) => (event.type === 'offer' || event.type === 'offer-closed') && event.id === id);
  return last?.type === 'offer' ? last : undefined;
}

/** An attempt or a monitor's latest fix, by its agent's id. */
export function workOf(id: string, events: LoggedEvent[]): AgentWork | undefined {
  const works = events.flatMap((event): (AgentWork & { id: string })[] =>
    event.type === 'comparison' ? event.attempts : event.type === 'offer' ? [event] : [],
  );
  return works.findLast((work) => work.id === id);
}

async function stage(
  work: AgentWork & { id: string },
  answer: string,
  { log, draft, services }: AgentContext,
): Promise<void> {
  const removed = workRemovedBy(work.id, log.timeline, services.forms);
  for (const { path, seen, written } of editsToStage(work, services.forms)) {
    for (const lost of removed.filter((one) => one.path === path)) log.record({ type: 'work-removed', ...lost });
    await draft.changeSet.stage(path, seen, written);
  }
  const files = abridged(
    work.changes.map(({ path }) => path),
    MAX_FILES_NAMED,
  ).join(', ');
  log.record({ type: 'note', text: fill(takenPrompt, { files, answer: answer || 'nothing' }) });
}

/** The user's uncommitted work that an agent's commands took away, and that its draft still lacks. */
function workRemovedBy(id: string, timeline: Timeline, forms: ChangeSerializer): RemovedWork[] {
  const flags = new Flags(forms);
  for (const event of timeline.since(1)) if (event.type === 'agent-step' && event.id === id) flags.apply(event.event);
  return flags.removedWork;
}

/** The sub-agent's verdict was on its own draft. The main draft may hold more, and the user may have saved since. */
async function verifyAgain(
  check: AgreedCheck,
  { context, reviewerFor }: Agent,
  run: Run,
  standing?: Rank,
): Promise<void> {
  const slowMs = slowMsOf(context.config.goal);
  await context.verifier.verify({ ...check, slowMs, standing, signal: run.signal, review: reviewerFor(run) });
}
