import { EventSourceParserStream } from 'eventsource-parser/stream';

/** Starts the server, and gives a client for it. */
export async function serving({ start }, ...args) {
  const process = start('serve', '--port', '0', ...args);
  const [, token, url] = await process.sees(/Token: (\S+)\n[^]*at (http:\S+)\n/);
  const send = (method, route, body, headers) =>
    fetch(url + route, { method, body, headers: { authorization: `Bearer ${token}`, ...headers } });
  const answer = async (response) => ({ code: response.status, ...(await response.json()) });
  const get = async (route, headers) => answer(await send('GET', route, undefined, headers));
  const post = async (route, body = {}) => answer(await send('POST', route, JSON.stringify(body)));
  return {
    ...{ process, url, token, send, get, post },
    open: async () => `/sessions/${(await post('/sessions')).runId}`,
    /** Reads a session's events up to the first of this type, and leaves. */
    async until(session, type, lastId = '') {
      const { body } = await send('GET', `${session}/events`, undefined, { 'last-event-id': lastId });
      const events = [];
      for await (const { id, data } of body
        .pipeThrough(new TextDecoderStream())
        .pipeThrough(new EventSourceParserStream())) {
        events.push({ ...JSON.parse(data), eventId: id });
        if (events.at(-1).type === type) break;
      }
      return events;
    },
  };
}
