import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { stripVTControlCharacters } from 'node:util';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { findPage } from './find-page.js';

const START_TIMEOUT_MS = 90_000;
const POLL_MS = 200;
/** An app's back end is often up before its front end. */
const WAIT_FOR_HTML_MS = 5000;
const MAX_OUTPUT_LINES = 8;
const PORT_IS_TAKEN = /EADDRINUSE|already (in use|running on port)/i;
/** Keeps a server from opening the user's browser, and from listening to other machines where there is no sandbox. */
const ENV = { BROWSER: 'none', HOST: '127.0.0.1' };

/** Starts a dev server in the replica, as a background process, and waits for its page. */
export async function startDevServer(
  command: string,
  { approvals, draft: { commands } }: AgentContext,
  signal: AbortSignal,
): Promise<{ id: number; url: URL }> {
  const action = { kind: 'command', command, isBackground: true } as const;
  const why = l10n.t("Preview starts this server on the draft, so it runs the model's code.");
  const { leavesSandbox } = await approvals.require(
    { callId: randomUUID(), tool: 'preview', subject: command, action, why },
    signal,
  );

  const attempt = async (env: NodeJS.ProcessEnv): Promise<{ id: number; url: URL }> => {
    const id = await commands.start(command, signal, { leavesSandbox }, env);
    const stop = async (error: unknown): Promise<never> => {
      await commands.background.stop(id);
      throw error;
    };
    return { id, url: await untilServed(id, command, commands, signal).catch(stop) };
  };
  return attempt(ENV).catch(async (error: unknown) => {
    // Only the sandbox of Linux has ports of its own. Elsewhere, the user's own server may have the usual one.
    if (!(error instanceof Refusal && PORT_IS_TAKEN.test(String(error.cause)))) throw error;
    return attempt({ ...ENV, PORT: String(await freePort()) });
  });
}

async function untilServed(
  id: number,
  command: string,
  commands: AgentContext['draft']['commands'],
  signal: AbortSignal,
): Promise<URL> {
  const startedAt = performance.now();
  let answersSince: number | undefined;
  for (;;) {
    const { end, output } = await commands.background.read(id, POLL_MS, signal);
    signal.throwIfAborted();
    const lines = stripVTControlCharacters(output)
      .split('\n')
      .filter((line) => line.trim() && !/^\s+at /.test(line));
    const failure = (cause: string): Refusal =>
      new Refusal([cause, ...lines.slice(-MAX_OUTPUT_LINES)].join('\n'), { cause: output });
    if (end) throw failure(l10n.t('{0} ended before it served a page.', command));

    const page = await findPage(commands, signal);
    const now = performance.now();
    if (page && (page.isHtml || now - (answersSince ??= now) > WAIT_FOR_HTML_MS)) return page.url;
    if (now - startedAt > START_TIMEOUT_MS)
      throw failure(l10n.t('{0} served no page within {1} s.', command, START_TIMEOUT_MS / 1000));
  }
}

async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}
