import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, ConnectionTransport } from 'puppeteer-core/lib/esm/puppeteer/puppeteer-core-browser.js';
import { messageOf, Refusal } from '../base/errors.js';
import { OutputBuffer } from '../exec/output-buffer.js';

export interface LaunchedBrowser {
  browser: Browser;
  /** Ends the browser, and deletes its profile. */
  close(): Promise<void>;
}

/** The browser has no way to any server but the proxy, which also keeps it from calling its maker. */
const ONLY_BY_PROXY = [
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
];
const UNATTENDED = [
  ...['--headless', '--no-first-run', '--no-default-browser-check', '--disable-extensions', '--disable-sync'],
  ...['--disable-background-networking', '--disable-component-update', '--disable-breakpad', '--mute-audio'],
  ...['--password-store=basic', '--use-mock-keychain', '--disable-dev-shm-usage', '--hide-scrollbars'],
];
const VIEWPORT = { width: 1280, height: 800 };
const ANSWER_TIMEOUT_MS = 30_000;
const GRACE_MS = 2000;
const MAX_OUTPUT_LINES = 5;

/**
 * Starts the user's browser with an empty profile. It runs outside Tiller's sandbox and inside its own, as it does for
 * any page of the web. It is driven through a pipe, which no other program can join, and it ends when that closes.
 */
export async function launchBrowser(
  program: string,
  proxyPort: number,
  env: NodeJS.ProcessEnv,
): Promise<LaunchedBrowser> {
  const { connect } = await import('puppeteer-core/lib/esm/puppeteer/puppeteer-core-browser.js');
  const profile = await fs.promises.mkdtemp(path.join(os.tmpdir(), 'tiller-browser-'));
  const flags = [
    ...[`--user-data-dir=${profile}`, '--remote-debugging-pipe', `--proxy-server=http://127.0.0.1:${proxyPort}`],
    ...ONLY_BY_PROXY,
    ...UNATTENDED,
    // The browser refuses to start its sandbox as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
  const child = spawn(program, [...flags, 'about:blank'], {
    cwd: os.tmpdir(),
    env,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    windowsHide: true,
  });
  const output = new OutputBuffer();
  child.stderr?.setEncoding('utf8').on('data', (text: string) => output.append(text));
  const exited = once(child, 'exit').catch((error: unknown) => output.append(messageOf(error)));
  const transport = pipeTransport(child.stdio[3] as Writable, child.stdio[4] as Readable);

  const close = async (): Promise<void> => {
    transport.close();
    await Promise.race([exited, sleep(GRACE_MS, undefined, { ref: false })]);
    child.kill('SIGKILL');
    await exited;
    for (const stream of child.stdio) stream?.destroy();
    await fs.promises.rm(profile, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    const browser = await connect({
      transport,
      defaultViewport: VIEWPORT,
      protocolTimeout: ANSWER_TIMEOUT_MS,
      downloadBehavior: { policy: 'deny' },
      // A dev server's certificate is its own.
      acceptInsecureCerts: true,
    });
    return { browser, close };
  } catch (cause) {
    await close();
    const said = output.toString().trim().split('\n').slice(-MAX_OUTPUT_LINES).join('\n');
    throw new Refusal(`${program} did not start. ${said || messageOf(cause)}`, { cause });
  }
}

/** Each message ends with a zero byte. */
function pipeTransport(input: Writable, output: Readable): ConnectionTransport {
  const transport: ConnectionTransport = {
    send: (message) => void input.write(`${message}\0`),
    close: () => void input.end(),
  };
  let unfinished = '';
  input.on('error', () => undefined);
  output
    .setEncoding('utf8')
    .on('error', () => undefined)
    .on('close', () => transport.onclose?.())
    .on('data', (text: string) => {
      const messages = text.split('\0');
      messages[0] = unfinished + (messages[0] ?? '');
      unfinished = messages.pop() ?? '';
      // Puppeteer expects each message in a turn of its own.
      for (const message of messages) setImmediate(() => transport.onmessage?.(message));
    });
  return transport;
}
