import type { SessionEvent } from '../../store/events.js';
import type { RemarkItem, WarningItem } from '../../webview/protocol.js';

/** What Tiller does of its own accord in a run, as the chat shows it. */
export function remarkOn(event: SessionEvent): RemarkItem | WarningItem | undefined {
  const remark = (about: RemarkItem['about'], subject: string, body: string): RemarkItem => ({
    kind: 'remark',
    about,
    subject,
    body,
  });
  switch (event.type) {
    case 'retry':
      return event.next === undefined
        ? {
            ...remark('retry', event.reason.replace(/^.*?https?:\S+ /, ''), event.reason),
            seconds: Math.ceil(event.delayMs / 1000),
          }
        : remark('fallback', event.next, event.reason);
    case 'pruned':
      return remark('pruned', '', '');
    case 'summarised':
      return remark(event.hasFailed ? 'dropped' : 'summarised', '', event.text);
    case 'note':
      if (event.correction) return remark(event.correction, '', event.text);
      return event.label ? remark('context', event.label, event.text) : undefined;
    case 'warning':
      return { kind: 'warning', warning: event.warning };
    default:
      return undefined;
  }
}
