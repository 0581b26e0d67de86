// The extension's entry points. The rest is in a separate bundle, which loads on first use.
import * as vscode from 'vscode';
import { CodeActions, PROPOSE } from './editor/code-actions.js';
import { FixWithTiller } from './editor/fix-with-tiller.js';
import { loadChatPage, PREVIEW_TYPE, TAB_TYPE, VIEW_ID } from './page/page.js';
import { ReviewFileSystem } from './review/documents/review-file-system.js';
import type { Workbench } from './workbench.js';

interface Manifest {
  contributes: { commands: { command: string }[] };
}

/** Commands that package.json does not list. Only buttons, code lenses and custom key bindings run them. */
const UNLISTED = [
  ...['resumeGoal', 'goOn', 'leaveGoal', 'runGoalAsTask', 'rejectSpareHunks', 'repair', 'showHunk', 'decideHunk'],
  ...['openModelSettings', 'openSecuritySettings', 'showChange', 'openChange', 'completeCheck', 'showAlike'],
  'setUpSandbox',
];

let workbench: Promise<Workbench> | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const load = (): Promise<Workbench> =>
    (workbench ??= import('./workbench.js').then(({ Workbench }) => new Workbench(context, { fixes, files })));
  const fixes = new FixWithTiller();
  const files: ReviewFileSystem = new ReviewFileSystem(async () => (await load()).documents);

  const listed = (context.extension.packageJSON as Manifest).contributes.commands.map(({ command }) => command);
  const commands = [...listed, PROPOSE, ...UNLISTED.map((name) => `tiller.${name}`)].map((id) =>
    vscode.commands.registerCommand(id, async (...args: unknown[]) => (await load()).run(id, args)),
  );
  const chat: vscode.WebviewViewProvider = {
    resolveWebviewView(view) {
      loadChatPage(view.webview, context.extensionUri);
      // The page loads meanwhile, which takes longer.
      void load().then((loaded) => loaded.view.attachSidebar(view));
    },
  };
  const tab: vscode.WebviewPanelSerializer = {
    deserializeWebviewPanel: async (panel) => (await load()).view.tab.adopt(panel),
  };
  context.subscriptions.push(
    fixes,
    files,
    new CodeActions(),
    ...commands,
    vscode.window.registerWebviewViewProvider(VIEW_ID, chat, { webviewOptions: { retainContextWhenHidden: true } }),
    vscode.window.registerWebviewPanelSerializer(TAB_TYPE, tab),
    // A preview's server ends with the window. Closing its tab also closes the locked group that it had.
    vscode.window.registerWebviewPanelSerializer(PREVIEW_TYPE, {
      deserializeWebviewPanel: (panel) => Promise.resolve(void panel.dispose()),
    }),
  );
}

/** The editor waits for this, so that no command outlives the window. */
export async function deactivate(): Promise<void> {
  await (await workbench)?.close();
}
