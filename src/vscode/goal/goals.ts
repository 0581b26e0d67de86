import * as vscode from 'vscode';
import { parseGoal } from '../../goal/resolve-goal.js';
import type { GoalOptions } from '../../protocol/commands.js';
import { projectChecks, bareRunnerChecks } from '../../verify/project/project-checks.js';
import type { Chat } from '../chat/chat.js';
import { projectAt } from '../editor/toolchain.js';
import { goalLine } from '../page/goal-line.js';
import { plainText } from '../plain-text.js';

export const GOAL_COMMAND = /^\s*\/goal(?:\s+|$)/;
const OUTER_MENTIONS = /^(@\S+\s+)+|(\s+@\S+)+$/g;

interface ChosenGoal {
  text: string;
  options: GoalOptions;
}

/**
 * The goal that these words name. The user's own check runs without approval, so where the words leave doubt, they are
 * asked. Where the words name none, the goal has no command yet, and the model will propose one.
 */
export async function askForGoal(chat: Chat, words: string, hasMentions = false): Promise<ChosenGoal | undefined> {
  const { folder } = chat.workspace;
  if (!ensureIdle(chat)) return undefined;
  const reading = parseGoal(hasMentions ? words.replace(OUTER_MENTIONS, '') : words, projectAt(folder));
  if (!reading && words !== '') return { text: words, options: {} };
  const command = reading?.isCertain
    ? reading.command
    : await pickCommand(folder, vscode.l10n.t('Run Goal'), reading?.command);
  return command && ensureIdle(chat)
    ? { text: words || vscode.l10n.t('{0} passes', command), options: { command } }
    : undefined;
}

/** Pursues a goal under a notification that follows it and can cancel it. */
export async function runGoalWithProgress(chat: Chat, { text, options }: ChosenGoal): Promise<void> {
  const title = vscode.l10n.t('Goal: {0}', plainText(text));
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    async (progress, token) => {
      const subscriptions = vscode.Disposable.from(
        token.onCancellationRequested(() => chat.session.dispatch({ type: 'stop' })),
        chat.onDidChange(() => progress.report({ message: goalLine(chat.state.goal)?.progress })),
      );
      await chat.start({ type: 'goal', text, ...options });
      subscriptions.dispose();
    },
  );
}

export function ensureIdle(chat: Chat): boolean {
  if (chat.isRunning)
    void vscode.window.showInformationMessage(vscode.l10n.t('Tiller is running. Stop it, or let it finish, first.'));
  return !chat.isRunning;
}

/** Asks for one of the project's scripts, or a typed command. Empty if the user picks "No check". */
export async function pickCommand(
  folder: vscode.Uri,
  title: string,
  guess?: string,
  { isOptional = false, unusable }: { isOptional?: boolean; unusable?: string | undefined } = {},
): Promise<string | undefined> {
  const checks = [...(unusable ? bareRunnerChecks(unusable, folder.fsPath) : []), ...projectChecks(projectAt(folder))];
  const guessed = guess === undefined ? [] : [{ command: guess, source: vscode.l10n.t('from your words') }];
  const scripts = [...guessed, ...checks.filter(({ command }) => command !== guess)].map(({ command, source }) => ({
    label: plainText(command),
    description: plainText(source),
    command,
  }));
  if (isOptional) scripts.push({ label: vscode.l10n.t('No check'), description: '', command: '' });
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem>();
  picker.title = title;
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
      const chosen = scripts.find((script) => script === picker.selectedItems[0]);
      if (chosen ?? picker.value.trim()) resolve(chosen?.command ?? picker.value.trim());
    });
    picker.onDidHide(() => resolve(undefined));
  });
  picker.dispose();
  return command;
}
