import { describeError } from '../events/code-errors.js';
import type { EventOf, SessionEvent } from '../events/events.js';
import type { Item, RemarkItem, RetryItem, WarningItem } from './items.js';

/** The transcript item for something that Tiller did automatically. */
export function remarkOn(event: SessionEvent): RemarkItem | WarningItem | undefined {
  const remark = (about: RemarkItem['about'], subject: string, body: string): RemarkItem => ({
    kind: 'remark',
    about,
    subject,
    body,
  });
  switch (event.type) {
    case 'pruned':
      return remark('pruned', '', '');
    case 'images-dropped':
      return remark('images-dropped', '', '');
    case 'summarised':
      return remark(event.hasFailed ? 'dropped' : 'summarised', '', event.text);
    case 'note':
      if (event.correction) return remark(event.correction, '', event.text);
      return event.label ? remark('context', event.label, event.text) : undefined;
    case 'hook':
      if (event.outcome === 'passed' && !event.message) return undefined;
      return remark(event.outcome === 'failed' ? 'hook-failed' : 'hook', event.command, event.message ?? '');
    case 'trust':
      return remark(
        event.isTrusted ? 'trusted' : 'distrusted',
        event.server ?? event.file,
        `${event.file}\nSHA-256 ${event.digest}`,
      );
    case 'errors-told': {
      const [first] = event.added;
      return first && remark('new-errors', first.message, event.added.map(describeError).join('\n'));
    }
    case 'improve':
      return remark('improve', event.wish ?? '', event.wish ?? '');
    case 'experiment-start':
      return remark('test', event.variant.text, event.variant.text);
    case 'log-gap':
      return { kind: 'warning', warning: { kind: 'log-gap' } };
    case 'warning':
      return { kind: 'warning', warning: event.warning };
    default:
      return undefined;
  }
}

/** The row of a retry. It takes the place of the `last` item if that tells of the same failure. */
export function retryRow(
  { reason, next, failure }: EventOf<'retry'>,
  last: Item | undefined,
): [item: RetryItem, replacing?: Item] {
  const row = { kind: 'remark', about: 'retry', failure, times: 1, next, body: reason } as const;
  if (last?.kind !== 'remark' || last.about !== 'retry') return [row];
  if (last.next !== next || JSON.stringify(last.failure) !== JSON.stringify(failure)) return [row];
  const body = last.body.includes(reason) ? last.body : `${last.body}\n${reason}`;
  return [{ ...row, times: last.times + 1, body }, last];
}
