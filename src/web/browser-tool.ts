import { setTimeout as sleep } from 'node:timers/promises';
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../prompts/tools/browser.md';
import { unlessAborted, withTimeLimit } from '../base/abort.js';
import { Refusal } from '../base/errors.js';
import { canonicalHost, LOOPBACK } from '../exec/network/destinations.js';
import type { ToolLabel } from '../protocol/tool-label.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { hostsSchema } from '../tools/commands/shell.js';
import { defineTool, type ContentBlock, type Tool, type ToolContext } from '../tools/tool.js';
import { devServerCommand } from './dev-command.js';
import type { DraftBrowser } from './draft-browser.js';
import { draftLoopback } from './draft-loopback.js';
import { findPage } from './find-page.js';

/** An agent's browser, which starts on first need. */
export interface BrowserHolder {
  isUsable: () => boolean;
  readonly running: DraftBrowser | undefined;
  get(): Promise<DraftBrowser>;
  close(): Promise<void>;
}

const CALL_TIMEOUT_MS = 60_000;
/** A server that has just been started may not listen yet. */
const WAIT_FOR_SERVER_MS = 15_000;
const POLL_MS = 200;
/** A dev server needs a moment to notice that its files have changed. */
const HOT_RELOAD_MS = 500;
const MAX_TREE_CHARACTERS = 12_000;
const LONG_PAGE_LINES = 20;
const MAX_CHANGED_LINES = 6;

const schema = z
  .object({
    action: z.enum(['open', 'read', 'click', 'type', 'press', 'screenshot']),
    url: z.string().optional(),
    target: z.coerce.string<string>().optional(),
    text: z.string().optional(),
    width: z.int().max(2000).optional(),
    hosts: hostsSchema.optional(),
    offset: z.int().min(1).optional(),
  })
  .refine(({ action, target }) => !['click', 'type'].includes(action) || target, 'Give target')
  .refine(({ action, text }) => !['type', 'press'].includes(action) || text !== undefined, 'Give text');
type Input = z.infer<typeof schema>;

export function browserLabel(): ToolLabel {
  return { icon: 'browser', verb: l10n.t('Browser') };
}

export function browserTool(agent: AgentContext, holder: BrowserHolder): Tool {
  return defineTool({
    name: 'browser',
    label: browserLabel,
    description,
    schema,
    unlistedArguments: ['offset'],
    isUsable: holder.isUsable,
    subject: ({ action, url, target, text }) =>
      [action, url, target && (holder.running?.tree.nameOf(target) || target), text && JSON.stringify(text)]
        .filter(Boolean)
        .join(' '),
    // The server's start was approved. Only another host needs a new approval.
    action: ({ action, url = '/', hosts = [] }) =>
      action === 'open' && hosts.length > 0
        ? { kind: 'command', command: `browser ${encodeURI(url)}`, hosts }
        : { kind: 'read' },
    runsAlone: true,
    runsBeforePlan: true,

    async execute(input, context) {
      const { replica } = await context.commands.sync(context.signal);
      if ((await replica.takeTouched('browser')).length > 0) await sleep(HOT_RELOAD_MS, undefined, context);
      const url = input.action === 'open' ? await addressOf(input.url, agent, context.signal) : undefined;
      const browser = await holder.get();
      const givesUp = withTimeLimit(context.signal, CALL_TIMEOUT_MS);
      try {
        return { content: await unlessAborted(perform(input, url, browser, agent, context), givesUp) };
      } catch (error) {
        const hasHung = givesUp.aborted || isTimeout(error);
        if (!hasHung && browser.isAlive) throw error;
        await holder.close();
        throw new Refusal(`The page ${hasHung ? 'does not respond' : 'has crashed'}, so the browser was closed.`);
      }
    },
  });
}

async function perform(
  { action, target = '', text = '', width, hosts, offset = 1 }: Input,
  url: URL | undefined,
  browser: DraftBrowser,
  { services }: AgentContext,
  { clearance, maxCharacters }: ToolContext,
): Promise<ContentBlock[]> {
  if (url) {
    const { network } = await services.confinement.setupFor('work', { destinations: clearance.destinations ?? hosts });
    await browser.open(url, network, width && Math.max(width, 200));
  } else if (action === 'click') await browser.click(target);
  else if (action === 'type') await browser.type(target, text);
  else if (action === 'press') await browser.press(text, target);
  await browser.settle();
  const before = ['click', 'type', 'press'].includes(action) ? browser.tree.lines : [];

  if (action === 'screenshot') {
    const image = await browser.screenshot(target);
    return [
      { type: 'text', text: (await browser.report()).join('\n') },
      { type: 'image', ...image },
    ];
  }
  const lines = await browser.read();
  const tree = changesIn(lines, before) ?? partOf(lines, offset, Math.min(maxCharacters, MAX_TREE_CHARACTERS));
  return [{ type: 'text', text: [...(await browser.report()), '', ...tree].join('\n') }];
}

/** Puppeteer has a class for a page that does not load, and only words for a browser that does not answer. */
function isTimeout(error: unknown): boolean {
  const { name = '', message = '' } = error instanceof Error ? error : {};
  return name === 'TimeoutError' || (name === 'ProtocolError' && message.includes('timed out'));
}

/** Filling a form would otherwise repeat a long page for each field. Undefined if the page is short, or has another shape. */
function changesIn(lines: string[], before: string[]): string[] | undefined {
  if (lines.length < LONG_PAGE_LINES || lines.length !== before.length) return undefined;
  const changed = lines.filter((line, index) => line !== before[index]);
  if (changed.length > MAX_CHANGED_LINES) return undefined;
  return changed.length === 0 ? ['[The page is as it was.]'] : ['[Only these lines have changed.]', ...changed];
}

function partOf(lines: string[], offset: number, maxCharacters: number): string[] {
  if (lines.length === 0) return ['[The page shows no text and no controls.]'];
  let characters = 0;
  const rest = lines.slice(offset - 1);
  const part = rest.filter((line) => (characters += line.length + 1) <= maxCharacters);
  const next = offset + part.length;
  return part.length < rest.length
    ? [...part, `[${rest.length - part.length} more lines. Read on with offset ${next}.]`]
    : part;
}

/** Only a server of the draft is opened, so that no page of the user's own app is taken for the draft's. */
async function addressOf(given = '', agent: AgentContext, signal: AbortSignal): Promise<URL> {
  const { commands } = agent.draft;
  const text = /^(localhost|127\.0\.0\.1):\d/.test(given) ? `http://${given}` : given;
  const whole = URL.canParse(text) ? new URL(text) : undefined;
  if (whole && (!/^https?:$/.test(whole.protocol) || canonicalHost(whole.hostname) !== LOOPBACK))
    throw new Refusal('The browser opens only servers that run in the draft, on localhost. Use fetch for the web.');

  const deadline = performance.now() + WAIT_FOR_SERVER_MS;
  while (commands.background.running > 0) {
    const page = whole ? undefined : await findPage(commands, signal);
    const ports = await draftLoopback(commands).ports();
    const url = whole ?? (page && new URL(text, page.url));
    if (url && canonicalHost(url.hostname) === LOOPBACK && ports.includes(Number(url.port))) return url;
    if (performance.now() > deadline)
      throw new Refusal(
        `No server of the draft answers there. Those that run listen on: ${ports.join(', ') || 'no port'}.`,
      );
    await sleep(POLL_MS, undefined, { signal });
  }
  const command = await devServerCommand(agent);
  throw new Refusal(
    `No server runs in the draft. Start one with shell and background${command ? `: ${command}` : '.'}`,
  );
}
