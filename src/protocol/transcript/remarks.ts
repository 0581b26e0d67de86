import type { SessionEvent } from '../events/events.js';
import type { RemarkItem, WarningItem } from './items.js';

/** The transcript item for something that Tiller did automatically. */
export function remarkOn(event: SessionEvent): RemarkItem | WarningItem | undefined {
  const remark = (about: RemarkItem['about'], subject: string, body: string): RemarkItem => ({
    kind: 'remark',
    about,
    subject,
    body,
  });
  switch (event.type) {
    case 'retry':
      if (event.next !== undefined) return remark('fallback', event.next, event.reason);
      return {
        ...remark('retry', event.reason.replace(/^.*?https?:\S+ /, ''), event.reason),
        seconds: Math.ceil(event.delayMs / 1000),
      };
    case 'pruned':
      return remark('pruned', '', '');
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
