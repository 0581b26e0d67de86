import type { IncomingMessage } from 'node:http';
import { pipeline, Readable, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { sendRequest } from './request.js';

const WITHOUT_BODY = [204, 205, 304];
/** With these, an empty body is no error. */
const DECODERS: Record<string, (() => Transform) | undefined> = {
  gzip: () => zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH }),
  deflate: () => zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH }),
  br: () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH }),
};

/** Like `fetch`, with the user's proxy and the system's certificates. */
export async function fetchOverHttp(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const request = new Request(url, init);
  const { method, redirect } = request;
  const body = request.body && Buffer.from(await request.arrayBuffer());
  const headers = {
    accept: '*/*',
    'user-agent': 'tiller',
    ...Object.fromEntries(request.headers),
  };
  const sent = { method, redirect, headers, signal: init.signal, hasOwnConnection: true, ...(body && { body }) };
  return toResponse(await sendRequest(request.url, sent));
}

export function headOf({ statusCode: status, statusMessage: statusText, headers }: IncomingMessage): ResponseInit {
  const pairs = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
  return { status, statusText, headers: pairs };
}

/** Some servers compress what nobody asked them to. */
export function toResponse(incoming: IncomingMessage): Response {
  const { statusCode = 0 } = incoming;
  // A Response cannot hold such a status, which some sites give to robots.
  if (statusCode > 599) throw new Error(`The server answered ${incoming.destroy().statusCode}.`);
  if (WITHOUT_BODY.includes(statusCode)) return new Response(null, headOf(incoming.resume()));
  const decoder = DECODERS[incoming.headers['content-encoding'] ?? '']?.();
  const body = decoder ? pipeline(incoming, decoder, () => undefined) : incoming;
  return new Response(Readable.toWeb(body) as ReadableStream, headOf(incoming));
}
