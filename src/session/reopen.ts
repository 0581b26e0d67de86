import * as l10n from '@vscode/l10n';
import type { Ledger } from '../draft/changes/ledger.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import type { Timeline } from '../protocol/timeline.js';
import { crashRecoveryEvents } from './crash-recovery.js';
import type { Recorder } from './recorder.js';

/** Brings a newly wired session to where its stored events left it, and finishes what a crash interrupted. */
export async function reopen(
  past: LoggedEvent[],
  lostTexts: ReadonlySet<string>,
  parts: { runId: string; cwd: string; events: Recorder; ledger: Ledger; timeline: Timeline },
): Promise<void> {
  const { runId, cwd, events, ledger, timeline } = parts;
  events.replay(past);
  events.record({ type: 'session', runId, cwd });
  const losses = [...(await ledger.restore('draft', timeline.inForce())), ...(await ledger.restore('trial', past))];
  // A rewind is followed by a change for each of its files, and a crash may have come between them.
  const last = past.findLast(({ type }) => type !== 'change');
  if (last?.type === 'rewind') losses.push(...ledger.rewind(last, timeline));
  for (const event of crashRecoveryEvents(past)) events.record(event);
  await ledger.recover(past);

  if (lostTexts.size > 0)
    losses.push(l10n.t('Long texts of this chat whose stored copies are damaged or missing: {0}.', lostTexts.size));
  reportDamage(losses, parts);
}

/** Tells the user what damaged content has cost, unless the chat says so already. */
export function reportDamage(losses: string[], { events, timeline }: { events: Recorder; timeline: Timeline }): void {
  if (losses.length === 0) return;
  const told = timeline
    .inForce()
    .flatMap((event) =>
      event.type === 'warning' && event.warning.kind === 'damaged-content' ? event.warning.message.split('\n') : [],
    );
  const message = losses.filter((loss) => !told.includes(loss)).join('\n');
  if (message !== '') events.record({ type: 'warning', warning: { kind: 'damaged-content', message } });
}
