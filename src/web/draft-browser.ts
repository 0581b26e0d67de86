import type { Server } from 'proxy-chain';
import type { ElementHandle, KeyInput, Page } from 'puppeteer-core/lib/esm/puppeteer/puppeteer-core-browser.js';
import { Refusal } from '../base/errors.js';
import { canonicalHost, LOOPBACK, parseDestination } from '../exec/network/destinations.js';
import { Gateway } from '../exec/network/gateway.js';
import { createHttpProxy } from '../exec/network/http-proxy.js';
import type { Loopback } from '../exec/network/loopback.js';
import type { NetworkAccess } from '../exec/network/network-access.js';
import { usersProxy } from '../exec/network/users-proxy.js';
import type { Image } from '../protocol/events/attachments.js';
import { launchBrowser, type LaunchedBrowser } from './launch-browser.js';
import { PageEvents } from './page-events.js';
import { PageTree } from './page-tree.js';

const LOAD_TIMEOUT_MS = 30_000;
/** A page counts as settled once it has made no request for a while. One that polls never does. */
const SETTLING = { idleTime: 300, timeout: 4000 };
const SCREENSHOT_QUALITY = 85;
const TEXT_FIELD = /^(textbox|searchbox|spinbutton)$/;

/** A browser whose localhost is the draft's. Any other connection passes the gateway, as a command's does. */
export class DraftBrowser {
  private readonly events = new PageEvents();
  /** The page, and the windows that it has opened. The latest one that is still open counts. */
  private readonly pages: Page[] = [];
  /** As the model last saw it, so that its numbers mean what they meant then. */
  tree = new PageTree(null);

  static async start(program: string, env: NodeJS.ProcessEnv, loopback: Loopback): Promise<DraftBrowser> {
    const gateway = new Gateway();
    const proxy = await createHttpProxy(gateway, usersProxy, { own: loopback });
    await proxy.listen();
    const launched = await launchBrowser(program, proxy.port, env).catch(async (error: unknown) => {
      await proxy.close(true);
      throw error;
    });
    return new DraftBrowser(launched, proxy, gateway, loopback);
  }

  private constructor(
    private readonly launched: LaunchedBrowser,
    private readonly proxy: Server,
    private readonly gateway: Gateway,
    private readonly loopback: Loopback,
  ) {}

  get isAlive(): boolean {
    return this.launched.browser.connected;
  }

  get url(): string | undefined {
    return this.pages.findLast((one) => !one.isClosed())?.url();
  }

  /** The page may reach what `network` allows, until the next page is opened. */
  async open(url: URL, network: NetworkAccess, width: number | undefined): Promise<void> {
    const earlier = this.gateway.accesses;
    this.gateway.add(network);
    for (const access of earlier) this.gateway.remove(access);
    if (this.pages.every((page) => page.isClosed())) this.adopt(await this.launched.browser.newPage());
    const { page } = this;
    if (width) await page.setViewport({ width, height: page.viewport()?.height ?? width });
    await page.goto(url.href, { waitUntil: 'load', timeout: LOAD_TIMEOUT_MS });
  }

  async click(target: string): Promise<void> {
    const element = await this.elementOf(target);
    await element.click();
  }

  /** Replaces a field's text. Typing an option's name into a list picks it. */
  async type(target: string, text: string): Promise<void> {
    const { keyboard } = this.page;
    const element = await this.elementOf(target);
    await element.focus();
    const { role, value, autocomplete } = this.tree.find(target);
    if (value !== undefined && (TEXT_FIELD.test(role) || autocomplete)) {
      // oxlint-disable-next-line typescript/no-deprecated -- on macOS no key selects all without it
      await keyboard.press('a', { commands: ['SelectAll'] });
      await keyboard.press('Backspace');
    }
    await keyboard.type(text);
  }

  /** `keys` is one key, or several that are held together, such as "Shift+Tab". */
  async press(keys: string, target: string | undefined): Promise<void> {
    const { keyboard } = this.page;
    if (target) await (await this.elementOf(target)).focus();
    const held = keys.replace(/^ctrl\+/i, 'Control+').split(/(?<=.)\+/) as KeyInput[];
    for (const key of held) await keyboard.down(key);
    for (const key of held.reverse()) await keyboard.up(key);
  }

  async screenshot(target: string | undefined): Promise<Image> {
    if (target) await (await this.elementOf(target)).scrollIntoView();
    const base64 = await this.page.screenshot({ type: 'jpeg', quality: SCREENSHOT_QUALITY, encoding: 'base64' });
    return { mediaType: 'image/jpeg', base64 };
  }

  async settle(): Promise<void> {
    await this.page.waitForNetworkIdle(SETTLING).catch(() => undefined);
  }

  /** The lines of the page's accessibility tree. */
  async read(): Promise<string[]> {
    const snapshot = (): ReturnType<Page['accessibility']['snapshot']> =>
      this.page.accessibility.snapshot({ includeIframes: true });
    // A page may load another just as it is read.
    this.tree = new PageTree(await snapshot().catch(() => this.settle().then(snapshot)));
    return this.tree.lines;
  }

  /** Where the page is, and what has gone wrong in it since the last report. */
  async report(): Promise<string[]> {
    const ports = await this.loopback.ports();
    const refusedAt = (url: string): string | undefined => {
      const { hostname, port, protocol } = new URL(url);
      const endpoint = { host: canonicalHost(hostname), port: Number(port) || (protocol === 'https:' ? 443 : 80) };
      const isOwn = endpoint.host === LOOPBACK && ports.includes(endpoint.port);
      return isOwn || this.gateway.allows(endpoint) ? undefined : parseDestination(url);
    };
    return [`${this.page.url()} ${JSON.stringify(await this.page.title())}`, ...this.events.take(refusedAt)];
  }

  async close(): Promise<void> {
    await this.launched.close().finally(() => this.proxy.close(true));
  }

  private get page(): Page {
    const page = this.pages.findLast((one) => !one.isClosed());
    if (!page) throw new Refusal('No page is open. Use the action open.');
    return page;
  }

  private adopt(page: Page): void {
    this.pages.push(page);
    this.events.watch(page);
    page.on('popup', (popup) => popup && this.adopt(popup));
  }

  private async elementOf(target: string): Promise<ElementHandle> {
    const node = this.tree.find(target);
    const element = await node.elementHandle().catch(() => null);
    if (!element || !(await element.isVisible().catch(() => false)))
      throw new Refusal(`${target} is no longer on the page, or is hidden. Read the page again.`);
    return element;
  }
}
