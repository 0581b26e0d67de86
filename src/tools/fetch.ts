import { MIMEType } from 'node:util';
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../prompts/tools/fetch.md';
import { messageOf, Refusal } from '../base/errors.js';
import { fetchOverHttp } from '../net/fetch.js';
import { defineTool, type ToolContext } from './tool.js';

const MAX_MEGABYTES = 5;
const MAX_SECONDS = 30;
const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const HEADERS = { accept: 'text/markdown, text/html;q=0.9, */*;q=0.5', 'user-agent': 'Tiller' };
const TEXTUAL = /^text\/|[/+](x-)?(json|xml|yaml|toml|sql|sh|\w*script)$/;

export const fetchTool = defineTool({
  name: 'fetch',
  aliases: ['webfetch', 'web_fetch', 'web'],
  label: () => ({ icon: 'globe', verb: l10n.t('Fetch') }),
  description,
  schema: z.object({
    url: z.string().refine(isWebAddress, 'Expected an http or https URL'),
    offset: z.number().min(0).optional(),
  }),
  harmlessArguments: ['prompt', 'format', 'max_length'],
  subject: ({ url }) => url,
  action: ({ url }) => ({ kind: 'fetch', url }),
  isReadOnly: true,

  async execute({ url, offset = 0 }, context) {
    const page = await load(new URL(url), context);
    const { length } = page.text;
    if (offset > 0 && offset >= length) throw new Refusal(`The page has only ${length} characters.`);
    const end = endOfPart(page.text, offset, context.maxCharacters);
    const lines = [
      page.url.href !== new URL(url).href && `[Redirected to ${page.url.href}]`,
      page.text.slice(offset, end) || '[The page has no text. It may need a browser to show any.]',
      end < length && `[That is up to character ${end} of ${length}. Go on with offset ${end}.]`,
    ];
    return { content: lines.filter(Boolean).join('\n') };
  },
});

function isWebAddress(url: string): boolean {
  return URL.canParse(url) && /^https?:$/.test(new URL(url).protocol);
}

/** A redirect to another host passes the guard before it is followed. The time limit does not count the wait for the user. */
async function load(first: URL, { signal, require }: ToolContext): Promise<{ url: URL; text: string }> {
  for (let [url, redirects] = [first, 0]; redirects <= MAX_REDIRECTS; redirects++) {
    const found = await get(url, signal);
    if (typeof found === 'string') return { url, text: found };
    if (!isWebAddress(found.href)) throw new Refusal(`${url.href} leads to ${found.href}, which is no web page.`);
    if (found.host !== url.host) await require({ kind: 'fetch', url: found.href }, found.href);
    url = found;
  }
  throw new Refusal(`${first.href} redirects more than ${MAX_REDIRECTS} times.`);
}

/** The page's text, or where it redirects to. */
async function get(url: URL, stopped: AbortSignal): Promise<string | URL> {
  const timedOut = AbortSignal.timeout(MAX_SECONDS * 1000);
  const done = new AbortController();
  try {
    const signal = AbortSignal.any([stopped, timedOut, done.signal]);
    const response = await fetchOverHttp(url, { redirect: 'manual', headers: HEADERS, signal });
    const location = response.headers.get('location');
    if (REDIRECTS.has(response.status) && location !== null) return new URL(location, url);
    if (!response.ok) throw new Refusal(`The server answered ${response.status} ${response.statusText}.`);
    return await textOf(response);
  } catch (error) {
    const cause = timedOut.aborted ? `It took more than ${MAX_SECONDS} s.` : messageOf((error as Error).cause ?? error);
    throw new Refusal(`${url.href} cannot be fetched. ${cause}`);
  } finally {
    done.abort();
  }
}

async function textOf({ headers, body }: Response): Promise<string> {
  const type = new MIMEType(headers.get('content-type') ?? 'text/plain');
  if (!TEXTUAL.test(type.essence)) throw new Refusal(`It is ${type.essence}, and not text.`);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_MEGABYTES * 2 ** 20) throw new Refusal(`It is over ${MAX_MEGABYTES} MB.`);
    chunks.push(chunk);
  }
  const text = new TextDecoder(type.params.get('charset') ?? undefined).decode(Buffer.concat(chunks));
  if (!type.subtype.includes('html')) return text;
  const { NodeHtmlMarkdown } = await import('node-html-markdown');
  return NodeHtmlMarkdown.translate(text, { ignore: ['nav', 'svg', 'template'], keepDataImages: false });
}

/** A part ends with a line, unless that would make it very short. */
function endOfPart(text: string, offset: number, maxCharacters: number): number {
  const limit = offset + Math.floor(maxCharacters);
  const lineEnd = text.lastIndexOf('\n', limit - 1) + 1;
  return limit >= text.length ? text.length : lineEnd > offset + maxCharacters / 2 ? lineEnd : limit;
}
