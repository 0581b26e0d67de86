import { warn } from '../base/callbacks.js';
import { Refusal } from '../base/errors.js';
import { localUrlsIn } from '../exec/network/loopback.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Feature } from '../runtime/feature.js';
import { warner } from '../runtime/warnings.js';
import { browserTool, type BrowserHolder } from './browser-tool.js';
import { devServerCommand } from './dev-command.js';
import { DraftBrowser } from './draft-browser.js';
import { draftLoopback } from './draft-loopback.js';
import { findBrowser, howToGetBrowser, type BrowserSettings } from './find-browser.js';
import { Preview } from './preview.js';

export interface WebFeature extends Feature {
  preview: Preview;
  /** A sub-agent gets a browser of its own. */
  forAgent(context: AgentContext): Feature;
}

/** The draft's app at work: in a browser for the model, and in a preview for the user. */
export function webFeature(main: AgentContext, settings: BrowserSettings): WebFeature {
  const { latestUrl, ...browser } = browserFeature(main, settings);
  const preview = new Preview(main, latestUrl);
  return {
    ...browser,
    preview,
    forAgent: (context) => browserFeature(context, settings),
    onEvent(event) {
      if (event.type === 'change') preview.followSoon();
    },
    onUsersChange: () => preview.followSoon(),
    dispose: () => preview.close(),
  };
}

function browserFeature(
  context: AgentContext,
  settings: BrowserSettings,
): Feature & { latestUrl: () => string | undefined } {
  const { commands } = context.draft;
  const warnOnce = warner('no-browser', context.log);
  let running: DraftBrowser | undefined;
  let closedAt: string | undefined;
  /** It stays true, since each change of the tools costs the server its prompt cache. */
  let isUsable = false;
  const canBrowse = (): boolean =>
    findBrowser(settings) !== undefined && context.services.policy().sandboxMode !== 'container';

  const holder: BrowserHolder = {
    isUsable: () => isUsable,
    get running() {
      return running;
    },
    async get() {
      if (running?.isAlive) return running;
      await holder.close();
      const program = findBrowser(settings);
      if (!program) throw new Refusal(`There is no browser. Tell the user: ${howToGetBrowser(settings)}`);
      const env = context.services.secrets.environmentWithStandIns();
      return (running = await DraftBrowser.start(program, env, draftLoopback(commands)));
    },
    async close() {
      const closing = running;
      closedAt = closing?.url ?? closedAt;
      running = undefined;
      await closing?.close();
    },
  };
  return {
    latestUrl: () => running?.url ?? closedAt,
    tools: [browserTool(context, holder)],
    async context() {
      isUsable ||= canBrowse() && (commands.background.running > 0 || (await devServerCommand(context)) !== undefined);
      return [];
    },
    toolHook: {
      async after() {
        if (isUsable || commands.background.running === 0) return undefined;
        const isServing = commands.background.list().some(({ output }) => localUrlsIn(output).length > 0);
        if (canBrowse()) isUsable = isServing || (await draftLoopback(commands).ports()).length > 0;
        else if (!findBrowser(settings) && (await devServerCommand(context))) warnOnce([howToGetBrowser(settings)]);
        return undefined;
      },
    },
    onRunEnd: () => holder.close().catch((error: unknown) => warn('browser', error)),
  };
}
