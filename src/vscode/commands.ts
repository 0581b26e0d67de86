import * as vscode from 'vscode';
import { AllowedCommands } from '../guard/allowed-commands.js';
import { cleanUpReplicas } from '../session/clean-up.js';
import { Home } from '../store/home.js';
import type { ChatView } from './chat/chat-view.js';
import { pickFolder, type Chats } from './chat/chats.js';
import type { InputBox } from './chat/input-box.js';
import { askForGoal, pursueWithProgress } from './goals.js';
import type { Keys } from './model/keys.js';
import { ModelSetUp } from './model/set-up-model.js';
import { requireClearWay } from './obstacles.js';
import { plainText } from './plain-text.js';
import type { PromptView } from './prompt-view.js';
import { report } from './report.js';
import type { LensClick } from './review/hunk-lenses.js';
import type { Review } from './review/review.js';
import { decideAll, exportPatch, undo } from './review/whole-draft.js';

export interface Parts {
  chats: Chats;
  input: InputBox;
  view: ChatView;
  review: Review;
  keys: Keys;
  prompt: PromptView;
}

export function registerCommands(parts: Parts): vscode.Disposable {
  const { chats, review, keys } = parts;
  const commands: Record<string, (argument: never) => Promise<unknown>> = {
    runGoal: (words: unknown) => runGoal(parts, typeof words === 'string' ? words : ''),
    resumeGoal: async () => requireClearWay() && (await chats.find())?.pursue(),
    goOn: async () => requireClearWay() && (await chats.find())?.goOn(),
    steer: () => steer(parts),
    stop: async () => (await chats.find())?.session.abort(),
    newChat: () => newChat(parts),
    setUpModel: () => new ModelSetUp(keys, 'main').run(),
    addFallbackModel: () => new ModelSetUp(keys, 'fallback').run(),
    setUpSummaryModel: () => new ModelSetUp(keys, 'summary').run(),
    openModelSettings: async () => vscode.commands.executeCommand('workbench.action.openSettings', 'tiller.model'),
    showPrompt: () => showPrompt(parts),
    cleanUpReplicas: () => cleanUp(chats),
    forgetAllowedCommands: () => forgetAllowedCommands(chats),

    reviewChanges: () => review.openFirst(),
    reviewAllFiles: () => review.openAll(),
    acceptAll: () => decideAll(chats, 'draft', 'accept'),
    rejectAll: () => decideAll(chats, 'draft', 'reject'),
    tryIt: () => decideAll(chats, 'draft', 'try'),
    keepAll: () => decideAll(chats, 'trial', 'accept'),
    takeBackAll: () => decideAll(chats, 'trial', 'reject'),
    toggleTryAfterEveryRun: () => chats.trySwitch.toggle(),
    undo: () => undo(chats),
    exportPatch: (target?: vscode.Uri) => exportPatch(chats, target),

    showHunk: (id: string) => review.openHunk(id),
    keepHunk: (uri?: vscode.Uri) => review.decideAtCursor('accept', uri),
    takeBackHunk: (uri?: vscode.Uri) => review.decideAtCursor('reject', uri),
    rejectWithComment: (uri?: vscode.Uri) => review.decideAtCursor('comment', uri),
    acceptFile: (uri?: vscode.Uri) => review.decideFile('accept', uri),
    rejectFile: (uri?: vscode.Uri) => review.decideFile('reject', uri),
    acceptHunk: (uri?: vscode.Uri) => review.decideAtCursor('accept', uri),
    rejectHunk: (uri?: vscode.Uri) => review.decideAtCursor('reject', uri),
    decideHunk: (click: LensClick) => review.decideClicked(click),
    nextHunk: (uri?: vscode.Uri) => review.step(1, uri),
    previousHunk: (uri?: vscode.Uri) => review.step(-1, uri),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`tiller.${name}`, (argument: never) =>
        run(argument).then(() => undefined, report),
      ),
    ),
  );
}

async function runGoal({ chats, view }: Parts, words: string): Promise<void> {
  const chat = requireClearWay() && (await chats.ensure());
  const goal = chat && (await askForGoal(chat, words));
  if (chat && goal) await Promise.all([pursueWithProgress(chat, goal), view.reveal()]);
}

async function showPrompt({ chats, prompt }: Parts): Promise<void> {
  const chat = requireClearWay() && (await chats.ensure());
  if (chat) await prompt.show(await chat.session.getPrompt());
}

async function steer({ chats, input, view }: Parts): Promise<void> {
  const chat = await chats.find();
  if (!chat?.isRunning) {
    void vscode.window.showInformationMessage(vscode.l10n.t('Tiller is not running, so there is nothing to steer.'));
    return;
  }
  const typed = await vscode.window.showInputBox({
    title: vscode.l10n.t('Steer Tiller'),
    placeHolder: vscode.l10n.t('What should it do differently?'),
    ignoreFocusOut: true,
  });
  const message = typed?.trim();
  if (!message) return;
  if (chats.current === chat && chats.current.isRunning) return chat.say(message, 'steer');
  // The run ended while the user typed.
  input.giveBack(message);
  await view.reveal();
}

async function newChat({ chats, review, view }: Parts): Promise<void> {
  const chat = await chats.find();
  if (chat && (chat.isRunning || chat.files.list.length > 0)) {
    const [discard, look] = [vscode.l10n.t('Start New Chat'), vscode.l10n.t('Review Changes')];
    const hasChanges = chat.files.list.length > 0;
    const detail = hasChanges
      ? vscode.l10n.t('Pending changes are left behind with this chat, and changes on trial stay in your files.')
      : vscode.l10n.t('This stops the current run.');
    const choices = hasChanges ? [look, discard] : [discard];
    const choice = await vscode.window.showWarningMessage(
      vscode.l10n.t('Leave this chat?'),
      { modal: true, detail },
      ...choices,
    );
    if (choice === look) await review.openFirst();
    if (choice !== discard) return;
  }
  await chats.clear();
  await view.reveal();
}

async function cleanUp({ home }: Chats): Promise<void> {
  const title = vscode.l10n.t('Deleting replicas…');
  const bytes = await vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () =>
    cleanUpReplicas({ home }),
  );
  const megabytes = (bytes / 2 ** 20).toFixed(1);
  void vscode.window.showInformationMessage(
    vscode.l10n.t('Freed {0} MB. Replicas that an open chat is using were kept.', megabytes),
  );
}

async function forgetAllowedCommands(chats: Chats): Promise<void> {
  const folder = await pickFolder();
  const allowed = folder && new AllowedCommands(new Home(folder.fsPath, chats.home).allowedCommands);
  const items = allowed?.list().map((command) => ({ label: plainText(command), command })) ?? [];
  if (items.length === 0) {
    void vscode.window.showInformationMessage(vscode.l10n.t('No command is always allowed in this folder.'));
    return;
  }
  const placeHolder = vscode.l10n.t('Which commands should ask for approval again?');
  const chosen = await vscode.window.showQuickPick(items, { canPickMany: true, placeHolder });
  if (chosen) allowed?.remove(chosen.map(({ command }) => command));
}
