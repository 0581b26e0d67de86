import * as l10n from '@vscode/l10n';
import type { AgentLog } from '../loop/agent-log.js';
import type { LoggedEvent } from '../protocol/events/events.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { crashRecoveryEvents } from './crash-recovery.js';

/** Brings a newly wired session to where its stored events left it, and finishes what a crash interrupted. */
export async function reopen(
  past: LoggedEvent[],
  lostTexts: ReadonlySet<string>,
  { cwd, log, draft: { ledger, commands }, services: { runId } }: AgentContext,
): Promise<void> {
  const { timeline } = log;
  log.replay(past);
  log.record({ type: 'session', runId, cwd });
  const losses = [...(await ledger.restore('draft', timeline.inForce())), ...(await ledger.restore('trial', past))];
  // A rewind is followed by a change for each of its files, and a crash may have come between them.
  const last = past.findLast(({ type }) => type !== 'change');
  if (last?.type === 'rewind') losses.push(...ledger.rewind(last, timeline));
  for (const event of crashRecoveryEvents(past, log.state)) log.record(event);
  await ledger.recover(past);
  const hasRunCommands = past.some((event) => event.type === 'tool-start' && event.name === 'shell');
  if (hasRunCommands) commands.replicas.work.loss = 'reopened';

  if (lostTexts.size > 0)
    losses.push(l10n.t('Long texts of this chat whose stored copies are damaged or missing: {0}.', lostTexts.size));
  reportDamage(losses, log);
}

/** Tells the user what damaged content has cost, unless the chat says so already. */
export function reportDamage(losses: string[], log: AgentLog): void {
  if (losses.length === 0) return;
  const told = log.timeline
    .inForce()
    .flatMap((event) =>
      event.type === 'warning' && event.warning.kind === 'damaged-content' ? event.warning.message.split('\n') : [],
    );
  const message = losses.filter((loss) => !told.includes(loss)).join('\n');
  if (message !== '') log.record({ type: 'warning', warning: { kind: 'damaged-content', message } });
}
