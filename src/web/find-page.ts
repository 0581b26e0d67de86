import { once } from 'node:events';
import http from 'node:http';
import { withTimeLimit } from '../base/abort.js';
import type { DraftCommands } from '../draft/commands/draft-commands.js';
import { agentFor } from '../exec/network/loopback.js';
import { draftLoopback, serverUrls } from './draft-loopback.js';

export interface ServedPage {
  url: URL;
  /** False for a server that answers with data or an error, as an app's back end does. */
  isHtml: boolean;
}

/** Some dev servers compile a page when it is first asked for. */
const ANSWER_TIMEOUT_MS = 30_000;

/** The likeliest page among the draft's servers. Undefined if none answers in HTTP. */
export async function findPage(commands: DraftCommands, signal: AbortSignal): Promise<ServedPage | undefined> {
  const loopback = draftLoopback(commands);
  let other: ServedPage | undefined;
  for (const url of await serverUrls(commands)) {
    const request = http.get(`http://${url.host}${url.pathname}`, {
      agent: agentFor(loopback, Number(url.port)),
      headers: { accept: 'text/html' },
      signal: withTimeLimit(signal, ANSWER_TIMEOUT_MS),
    });
    request.on('error', () => undefined);
    const [response] = (await once(request, 'response').catch(() => [])) as [http.IncomingMessage?];
    request.destroy();
    signal.throwIfAborted();
    if (!response) continue;
    const { statusCode, headers } = response;
    if (headers.location !== undefined || (statusCode !== 404 && headers['content-type']?.includes('html')))
      return { url, isHtml: true };
    other ??= { url, isHtml: false };
  }
  return other;
}
