// Uses the installed extension as a person does, in code-server through Chromium.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { installTiller, startCodeServer } from './code-server.js';
import { requireChromium } from './programs.js';

export const PATIENCE_MS = 30_000;
export const VIEWPORT = { width: 1360, height: 820 };

/** These keep the user's own models out of an editor. */
export const NO_MODEL_ENV = { TILLER_MODEL: '', OPENAI_BASE_URL: '', OPENAI_API_KEY: '' };
export const NO_MODEL_SETTINGS = { 'tiller.model.localServers': [] };

let installed;

/** The VSIX is installed once for all the editors of a process. */
export function extensionsFolder() {
  return (installed ??= install());
}

async function install() {
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-install-'));
  process.once('exit', () => fs.rmSync(profile, { recursive: true, force: true }));
  await installTiller(profile);
  return path.join(profile, 'extensions');
}

/** The extension host outlives its server by a moment, in which it still writes. */
export async function removeProfile(profile, tries = 20) {
  try {
    await fs.promises.rm(profile, { recursive: true, force: true });
  } catch (error) {
    if (tries === 0) throw error;
    await sleep(250);
    await removeProfile(profile, tries - 1);
  }
}

/** For a browser that can reach nothing but this machine. */
export async function browserOptions(flags = []) {
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--disable-gpu', ...flags];
  return { executablePath: await requireChromium(), args };
}

export async function launchBrowser(flags) {
  return chromium.launch(await browserOptions(flags));
}

/** An editor with a new profile and none of the user's models. */
export async function startEditor({ settings, env, locale, scale = 1, builtIns, viewport = VIEWPORT } = {}) {
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-editor-'));
  const ownEnv = { HOME: profile, ...NO_MODEL_ENV, ...env };
  const server = await startCodeServer({
    profile,
    extensions: await extensionsFolder(),
    settings: { ...NO_MODEL_SETTINGS, ...settings },
    env: ownEnv,
    locale,
    builtIns,
  });
  const browser = await launchBrowser();
  const page = await browser.newPage({ viewport, locale, deviceScaleFactor: scale });
  page.setDefaultTimeout(PATIENCE_MS);
  return new Editor(page, server, profile, async () => {
    await browser.close();
    await server.stop();
    await removeProfile(profile);
  });
}

export class Editor {
  constructor(page, server, profile, close) {
    Object.assign(this, { page, server, profile, close });
    this.chat = page
      .frameLocator('iframe.webview.ready[src*="extensionId=tiller.tiller"][src*="purpose=webviewView"]')
      .frameLocator('#active-frame');
    this.insights = page
      .frameLocator('iframe.webview.ready[src*="extensionId=tiller.tiller"]:not([src*="purpose=webviewView"])')
      .frameLocator('#active-frame');
    // The chat's tab is told from the insights only by its content.
    this.chatTab = this.insights;
    this.input = this.chat.getByLabel('Message to Tiller');
    this.status = page.locator('[id="tiller.tiller.tiller"]');
    this.quickInput = page.locator('.quick-input-widget');
  }

  /** Opens a folder, a workspace file or an empty window, and Tiller's chat in it. `extension` is a folder to run. */
  async open(target, { extension } = {}) {
    const kind = target?.endsWith('.code-workspace') ? 'workspace' : 'folder';
    const query = target ? [`${kind}=${encodeURIComponent(target)}`] : ['ew=true'];
    if (extension) query.push(this.server.payload({ extensionDevelopmentPath: extension }));
    await this.page.goto(`${this.server.url}/?${query.join('&')}`);
    await this.showChat();
    // On its first load of a workspace file, the web editor sometimes finds no folder in it. Later loads use its cached copy.
    if (kind === 'workspace' && (await this.chat.getByText('No folder is open').count())) await this.reload();
  }

  async reload() {
    await this.page.reload();
    await this.showChat();
  }

  /** A window may bring the chat back by itself just before the click, which then hides it. */
  async showChat(tries = 3) {
    const tab = this.page.locator('.activitybar [role="tab"]', { has: this.page.locator('[aria-label^="Tiller"]') });
    await tab.waitFor();
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
    // The tab's tooltip would cover part of the chat.
    await this.page.mouse.move(0, 0);
    if (tries > 1 && (await this.page.locator('.monaco-workbench.nosidebar').count())) return this.showChat(tries - 1);
    await this.chat.locator('.welcome, .transcript').waitFor();
  }

  async openFile(file) {
    await this.choose(file, path.basename(file));
    await this.page.locator(`.monaco-editor.focused[data-uri$="${path.basename(file)}"]`).waitFor();
  }

  /** A row of the Changes tree, which must be open. */
  changeRow(label) {
    return this.page.getByRole('tree', { name: /^Changes/ }).getByRole('treeitem', { name: label });
  }

  /** Runs a command from the palette. */
  run(title) {
    return this.choose(`>${title}`, title);
  }

  /**
   * The palette closes when anything takes the focus, as a page or a picker that has just been left may still do. And
   * it lists a new file only the second time that it is asked.
   */
  async choose(typed, label, tries = 4) {
    const timeout = PATIENCE_MS / 4;
    try {
      await this.page.keyboard.press('F1');
      await this.quickInput.locator('input[type="text"]').fill(typed, { timeout });
      await this.row(label).waitFor({ timeout: PATIENCE_MS / 2 ** tries });
      await this.row(label).click({ timeout });
    } catch (error) {
      if (tries === 1) throw error;
      await this.choose(typed, label, tries - 1);
    }
  }

  async pick(label) {
    await this.row(label).click();
  }

  row(label) {
    const exactly = new RegExp(`^\\s*${label.replace(/[^\w\s]/g, '\\$&')}\\s*$`);
    return this.quickInput.locator('.monaco-list-row .label-name', { hasText: exactly }).first();
  }

  /** Types into the quick input that has this placeholder. */
  async answer(placeholder, text) {
    await this.quickInput.getByPlaceholder(placeholder).fill(text);
    await this.page.keyboard.press('Enter');
  }

  /** A command that shows the chat moves the focus there in steps, and text that is typed between them goes nowhere. */
  async say(text, key = 'Enter', tries = 3) {
    await this.input.fill(text);
    if ((await this.input.inputValue()) === text) return this.input.press(key);
    if (tries === 1) throw new Error(`"${text}" did not reach the input box.`);
    await this.say(text, key, tries - 1);
  }

  button(name) {
    return this.chat.getByRole('button', { name, exact: true });
  }

  /** Opens a line of the chat's dock, such as `changes` or `verdict`, to its details. */
  async expand(line) {
    const toggle = this.chat.locator(`.dock .${line} > header > .line`).last();
    if ((await toggle.getAttribute('aria-expanded')) === 'false') await toggle.click();
  }

  lenses(title) {
    return this.page.locator('.codelens-decoration a:visible', { hasText: new RegExp(`^\\s*${title}$`) });
  }

  /** Words above a hunk that cannot be clicked. */
  lensLabel(text) {
    return this.page.locator('.codelens-decoration span:visible', { hasText: text });
  }

  /** Tiller takes two decisions in quick succession for a double click. */
  pause() {
    return this.page.waitForTimeout(700);
  }

  /** Clicks the lens above the nth pending hunk, once there are `of` such lenses. */
  async clickLens(title, nth, of) {
    await this.pause();
    await this.lenses(title)
      .nth(of - 1)
      .waitFor();
    await this.lenses(title).nth(of).waitFor({ state: 'detached' });
    const lenses = await Promise.all(
      (await this.lenses(title).all()).map(async (lens) => ({ lens, ...(await lens.boundingBox()) })),
    );
    await lenses.sort((a, b) => a.y - b.y)[nth].lens.click();
  }

  titleButton(label) {
    return this.page.locator(`.editor-actions [aria-label^="${label}"]`);
  }

  tab(label) {
    return this.page.locator('.tabs-container .tab', { hasText: label });
  }

  notification(text) {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  /** The log of the only session. */
  logFile() {
    const data = path.join(this.profile, 'data');
    const log = fs.readdirSync(data, { recursive: true }).find((file) => file.endsWith('events.jsonl'));
    return path.join(data, log);
  }

  loggedEvents() {
    return fs
      .readFileSync(this.logFile(), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }

  async widenSidebar(width) {
    const { x, width: now, y } = await this.page.locator('.part.sidebar').boundingBox();
    await this.page.mouse.move(x + now, y + 300);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width, y + 300, { steps: 4 });
    await this.page.mouse.up();
  }
}
