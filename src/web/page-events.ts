import { format } from 'node:util';
import type { ConsoleMessage, HTTPRequest, Page } from 'puppeteer-core/lib/esm/puppeteer/puppeteer-core-browser.js';
import { messageOf } from '../base/errors.js';
import { truncated } from '../protocol/truncate.js';
import { abridged } from '../text/abridge.js';

const MAX_REPORTED = 15;
const MAX_KEPT = 200;
const MAX_LENGTH = 600;
const MAX_STACK_LINES = 4;
/** The browser asks for an icon by itself, and repeats each failed request in its console. */
const NOISE = /\/favicon\.ico$|^Failed to load resource/;

/** Collects what goes wrong in a browser's pages, until the model is told. */
export class PageEvents {
  private readonly lines = new Set<string>();
  private readonly failed = new Map<string, string>();

  watch(page: Page): void {
    const fail = (request: HTTPRequest, how: string): void => {
      if (!NOISE.test(request.url()) && this.failed.size < MAX_KEPT)
        this.failed.set(request.url(), `${request.method()} ${truncated(request.url(), MAX_LENGTH)}: ${how}`);
    };
    page.on('console', (message) => {
      if (message.type() === 'error' && !NOISE.test(message.text())) this.add(`Console error: ${textOf(message)}`);
    });
    page.on('pageerror', (error) => {
      const text = (error instanceof Error && error.stack) || messageOf(error);
      this.add(`Uncaught: ${text.split('\n').slice(0, MAX_STACK_LINES).join('\n')}`);
    });
    page.on('requestfailed', (request) => {
      const how = request.failure()?.errorText ?? '';
      if (how !== 'net::ERR_ABORTED') fail(request, how);
    });
    page.on('response', (response) => {
      if (response.status() >= 400) fail(response.request(), `status ${response.status()}`);
    });
    page.on('dialog', (dialog) => {
      this.add(`A dialog (${dialog.type()}) was accepted: ${dialog.message()}`);
      dialog.accept().catch(() => undefined);
    });
  }

  /** What has happened since the last call. `refusedAt` names the destination of a URL that the proxy has refused. */
  take(refusedAt: (url: string) => string | undefined): string[] {
    const refused = [...new Set([...this.failed.keys()].flatMap((url) => refusedAt(url) ?? []))];
    const failed = [...this.failed].flatMap(([url, line]) => (refusedAt(url) ? [] : `Failed: ${line}`));
    const lines = abridged([...this.lines, ...failed], MAX_REPORTED);
    this.lines.clear();
    this.failed.clear();
    if (refused.length === 0) return lines;
    const hosts = JSON.stringify(refused.slice(0, MAX_REPORTED));
    return [
      ...lines,
      `[The page was kept from ${hosts}. If it needs that, open it with those hosts, and the user is asked.]`,
    ];
  }

  private add(line: string): void {
    if (this.lines.size < MAX_KEPT) this.lines.add(truncated(line, MAX_LENGTH));
  }
}

/** React and others log with placeholders such as %s, which Puppeteer leaves as they are. */
function textOf(message: ConsoleMessage): string {
  const values = message.args().map((handle): unknown => {
    const remote = handle.remoteObject() as { value?: unknown; description?: string };
    return remote.value ?? remote.description;
  });
  const [first, ...rest] = values;
  return typeof first === 'string' && /%[a-z]/i.test(first)
    ? format(first.replace(/%o/gi, '%s'), ...rest)
    : message.text();
}
