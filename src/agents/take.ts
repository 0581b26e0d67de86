// Bringing another agent's work into the main draft, where the user reviews it like any other.

import * as l10n from '@vscode/l10n';
import takenPrompt from '../../prompts/agents/taken.md';
import { Refusal } from '../base/errors.js';
import { slowMsOf } from '../goal/goal-options.js';
import type { Run } from '../loop/run.js';
import type { AgreedCheck, AgentWork } from '../protocol/events/agents.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import type { RemovedWork } from '../protocol/events/removed-work.js';
import type { Rank } from '../protocol/events/verdicts.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';
import { Flags } from '../verify/flags.js';
import type { ParentAgent } from './parent-agent.js';
import { standingOf } from './ranking.js';
import { puttingIn, requireRoom, takingOut } from './restage.js';

type Offer = Extract<LoggedEvent, { type: 'offer' }>;

const MAX_FILES_NAMED = 30;

/** Stages an attempt, after taking out the one of the same comparison that was staged before. */
export async function takeAttempt(id: string, lead: ParentAgent, run: Run, isUsersChoice?: true): Promise<void> {
  const events = lead.timeline.inForce();
  const comparison = events
    .filter((event) => event.type === 'comparison')
    .find(({ attempts }) => attempts.some((one) => one.id === id));
  const attempt = comparison?.attempts.find((one) => one.id === id);
  if (!comparison || !attempt?.changes.length) throw new Refusal(l10n.t('That attempt has no changes to take.'));
  const last = events.filter((event) => event.type === 'taken').findLast((taken) => taken.comparison === comparison.id);
  const earlier = comparison.attempts.find((one) => one.id === last?.id);
  const removals =
    last && earlier
      ? takingOut(
          earlier,
          events.filter(({ seq }) => seq > last.seq),
          lead,
        )
      : [];

  await requireRoom([...removals, ...puttingIn(attempt, lead)], lead);
  for (const { path, seen, written } of removals) await lead.changeSet.stage(path, seen, written);
  lead.events.record({ type: 'taken', comparison: comparison.id, id, model: attempt.model, isUsersChoice });
  await stage(attempt, attempt.outcome === 'done' ? attempt.detail : '', lead);
  if (comparison.check) await verifyAgain(comparison.check, lead, run, standingOf(attempt, comparison.attempts));
}

export async function takeOffer(id: string, lead: ParentAgent, run: Run): Promise<void> {
  const offer = openOffer(id, lead.timeline.since(1));
  if (!offer) throw new Refusal(l10n.t('That fix is no longer on offer.'));
  await requireRoom(puttingIn(offer, lead), lead);
  lead.events.record({ type: 'offer-closed', id, answer: 'taken' });
  await stage(offer, offer.answer, lead);
  await verifyAgain(offer.check, lead, run);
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

async function stage(work: AgentWork & { id: string }, answer: string, lead: ParentAgent): Promise<void> {
  const removed = workRemovedBy(work.id, lead);
  for (const { path, seen, written } of puttingIn(work, lead)) {
    for (const lost of removed.filter((one) => one.path === path))
      lead.events.record({ type: 'work-removed', ...lost });
    await lead.changeSet.stage(path, seen, written);
  }
  const files = abridged(
    work.changes.map(({ path }) => path),
    MAX_FILES_NAMED,
  ).join(', ');
  lead.events.record({ type: 'note', text: fill(takenPrompt, { files, answer: answer || 'nothing' }) });
}

/** The user's uncommitted work that an agent's commands took away, and that its draft still lacks. */
function workRemovedBy(id: string, { timeline, forms }: ParentAgent): RemovedWork[] {
  const flags = new Flags(forms);
  for (const event of timeline.since(1)) if (event.type === 'agent-step' && event.id === id) flags.apply(event.event);
  return flags.removedWork;
}

/** Its own verdict was on its own draft. The main one may hold more, and the user may have saved since. */
async function verifyAgain(check: AgreedCheck, lead: ParentAgent, run: Run, standing?: Rank): Promise<void> {
  const slowMs = slowMsOf(lead.settings.goal);
  await lead.verifier.verify({ ...check, slowMs, standing, signal: run.signal, review: lead.reviewerFor(run) });
}
