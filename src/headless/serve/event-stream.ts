import { on } from 'node:events';
import type { SSEStreamingApi } from 'hono/streaming';
import type { ServedEvent, ServedSession } from './served-session.js';

/** A client that is this many events behind is disconnected. It can resume, so it loses no logged event. */
const MAX_BACKLOG = 10_000;
/** Proxies close a stream that is silent for long. */
const HEARTBEAT_MS = 15_000;

/**
 * The logged events after `after`, then the open question or the latest result, then all that happens. Only a logged
 * event has an id, which is its `seq`.
 */
export async function streamEvents(served: ServedSession, after: number, stream: SSEStreamingApi): Promise<void> {
  const disconnected = new AbortController();
  stream.onAbort(() => disconnected.abort());
  const missed = [
    ...served.session.events().slice(after),
    ...[served.session.state.question ?? served.result ?? []].flat(),
  ];
  const coming = on(served.feed, 'event', { signal: disconnected.signal, close: ['end'] }) as AsyncIterable<
    [ServedEvent]
  >;
  let backlog = 0;
  const count = (): void => {
    if (++backlog > MAX_BACKLOG) stream.abort();
  };
  served.feed.on('event', count);
  const heartbeat = setInterval(() => void stream.write(':\n\n'), HEARTBEAT_MS);
  const send = (event: ServedEvent): Promise<void> =>
    stream.writeSSE({ data: JSON.stringify(event), id: 'seq' in event ? String(event.seq) : undefined });
  try {
    await stream.write(':\n\n');
    for (const event of missed) await send(event);
    for await (const [event] of coming) {
      backlog--;
      await send(event);
    }
  } catch (error) {
    if (!disconnected.signal.aborted) throw error;
  } finally {
    clearInterval(heartbeat);
    served.feed.off('event', count);
  }
}
