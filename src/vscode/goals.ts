import * as vscode from 'vscode';
import type { GoalOptions } from '../goal/choose-goal.js';
import { projectChecks } from '../goal/project-checks.js';
import { readGoal } from '../goal/resolve-goal.js';
import type { Chat } from './chat/chat.js';
import { goalLine } from './chat/goal-line.js';
import { plainText } from './plain-text.js';

export interface ChosenGoal {
  text: string;
  options: GoalOptions;
}

/** The goal that these words name. A check runs without approval, so where the words leave doubt, the user is asked. */
export async function askForGoal(chat: Chat, words: string): Promise<ChosenGoal | undefined> {
  const { folder } = chat.workspace;
  if (!isFree(chat)) return undefined;
  const reading = await readGoal(words, folder.fsPath);
  const command = reading?.isCertain ? reading.command : await pickCommand(folder, reading?.command);
  if (!command || !isFree(chat)) return undefined;

  const settings = vscode.workspace.getConfiguration('tiller.goal', folder);
  const options = {
    command,
    maxAttempts: settings.get('maxAttempts', 3),
    timeoutMs: settings.get('timeoutSeconds', 120) * 1000,
  };
  return { text: words || vscode.l10n.t('{0} passes', command), options };
}

/** Pursues a goal under a notification that follows it and can cancel it. */
export async function pursueWithProgress(chat: Chat, { text, options }: ChosenGoal): Promise<void> {
  const title = vscode.l10n.t('Goal: {0}', plainText(text));
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    async (progress, token) => {
      const subscriptions = vscode.Disposable.from(
        token.onCancellationRequested(() => chat.session.abort()),
        chat.onDidChange(() =>
          progress.report({ message: chat.goal.standing && goalLine(chat.goal.standing).progress }),
        ),
      );
      await chat.pursue(text, options);
      subscriptions.dispose();
    },
  );
}

function isFree(chat: Chat): boolean {
  if (chat.isRunning)
    void vscode.window.showInformationMessage(
      vscode.l10n.t('Tiller is running. Stop it, or let it finish, before you start a goal.'),
    );
  return !chat.isRunning;
}

/** One of the project's scripts, or whatever the user types. */
async function pickCommand(folder: vscode.Uri, guess: string | undefined): Promise<string | undefined> {
  const checks = await projectChecks(folder.fsPath);
  const guessed = guess === undefined ? [] : [{ command: guess, source: vscode.l10n.t('from your words') }];
  const scripts = [...guessed, ...checks.filter(({ command }) => command !== guess)].map(({ command, source }) => ({
    label: plainText(command),
    description: plainText(source),
    command,
  }));
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem>();
  picker.title = vscode.l10n.t('Run Goal');
  picker.placeholder = vscode.l10n.t('Which command must pass? Pick one or type your own.');
  picker.ignoreFocusOut = true;
  picker.items = scripts;
  picker.onDidChangeValue((value) => {
    const command = value.trim();
    const isNew = command !== '' && !scripts.some((script) => script.command === command);
    const typed = { label: plainText(command), description: vscode.l10n.t('as typed'), alwaysShow: true };
    picker.items = isNew ? [typed, ...scripts] : scripts;
  });
  picker.show();
  const command = await new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => {
      // The list can lag behind quick typing, and the box cannot.
      const chosen = scripts.find((script) => script === picker.selectedItems[0])?.command ?? picker.value.trim();
      if (chosen) resolve(chosen);
    });
    picker.onDidHide(() => resolve(undefined));
  });
  picker.dispose();
  return command;
}
