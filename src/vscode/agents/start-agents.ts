// The slash commands that start sub-agents.
import * as vscode from 'vscode';
import { MAX_ATTEMPTS, possibleContenders } from '../../agents/contenders.js';
import { Refusal } from '../../base/errors.js';
import { parseGoal } from '../../goal/resolve-goal.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import type { Chat } from '../chat/chat.js';
import { editorContext } from '../chat/editor-context.js';
import { projectAt } from '../editor/toolchain.js';
import { availableAgents, chosenAgent } from '../external/agent-settings.js';
import { ensureIdle, pickCommand } from '../goal/goals.js';
import { configuredModel, userSetting } from '../model/model-settings.js';
import { plainText } from '../plain-text.js';

const NAMES = ['explore', 'plan', 'compare', 'watch'] as const;

export interface AgentCommand {
  name: (typeof NAMES)[number];
  words: string;
}

export function agentCommandIn(text: string): AgentCommand | undefined {
  const [, typed, words = ''] = /^\s*\/(\S+)\s*([^]*)$/.exec(text) ?? [];
  const name = NAMES.find((known) => known === typed);
  return name && { name, words: words.trim() };
}

/** False if nothing has been started, because the chat is busy or the user has backed out. */
export async function startAgents(
  chat: Chat,
  { name, words }: AgentCommand,
  attachments?: Attachment[],
): Promise<boolean> {
  const { workspace } = chat;
  if ((name === 'explore' || name === 'watch') && !configuredModel())
    throw new Refusal(vscode.l10n.t("/{0} needs a model of Tiller's own. Set one up with Pick Model.", name));
  if (name === 'watch') return watch(chat, words);
  if (!ensureIdle(chat)) return false;
  if (name === 'explore') {
    // The input box has the editor's errors as a chip. The command palette has no chips.
    const problems = attachments ? undefined : editorContext(workspace)?.problems;
    void chat.start({ type: 'explore', text: words, attachments, problems });
    return true;
  }
  const title = name === 'plan' ? vscode.l10n.t('Plan a Task') : vscode.l10n.t('Compare Attempts');
  const placeHolder = vscode.l10n.t('What is the task?');
  const task = words || (await vscode.window.showInputBox({ title, placeHolder, ignoreFocusOut: true }))?.trim();
  if (!task || !ensureIdle(chat)) return false;
  if (name === 'compare') return compare(chat, task, attachments ?? [], title);
  void chat.start({ type: 'plan', text: task, attachments });
  return true;
}

async function compare(chat: Chat, task: string, attachments: Attachment[], title: string): Promise<boolean> {
  const { folder } = chat.workspace;
  const reading = parseGoal(task, projectAt(folder));
  const command = reading?.isCertain
    ? reading.command
    : await pickCommand(folder, title, reading?.command, { isOptional: true });
  const models = command === undefined ? undefined : await pickModels(chat, title);
  if (!models?.length || !ensureIdle(chat)) return false;
  void chat.start({
    type: 'compare',
    text: task,
    models,
    attachments,
    command: command || undefined,
    allowsOldFailures: true,
    attempts: models.length === 1 ? Number(userSetting('compare.attempts')) : undefined,
    attemptTimeoutMs: Math.round(Number(userSetting('compare.timeoutMinutes')) * 60_000),
  });
  return true;
}

async function pickModels({ router }: Chat, title: string): Promise<string[] | undefined> {
  const agent = chosenAgent();
  const contenders = possibleContenders({ router, agent, rivalAgents: availableAgents().map((one) => one.agent) });
  const names = [...new Set(contenders.map(({ name }) => name))];
  // An agent that only happens to be installed costs nothing unless the user ticks it.
  const isUsual = (name: string, at: number): boolean =>
    at === 0 || (at < MAX_ATTEMPTS && contenders.some((one) => one.name === name && !one.agent));
  if (names.length === 1) return names;
  const picked = await vscode.window.showQuickPick(
    names.map((model, at) => ({ label: plainText(model), model, picked: isUsual(model, at) })),
    { title, placeHolder: vscode.l10n.t('Which models should attempt it?'), canPickMany: true, ignoreFocusOut: true },
  );
  if (picked && picked.length > MAX_ATTEMPTS)
    throw new Refusal(vscode.l10n.t('At most {0} models can compete.', MAX_ATTEMPTS));
  return picked?.map(({ model }) => model);
}

async function watch({ session, workspace: { folder } }: Chat, words: string): Promise<boolean> {
  const command = words.replace(/^`([^`]+)`$/, '$1') || (await pickCommand(folder, vscode.l10n.t('Watch a Command')));
  const chosen = vscode.workspace.getConfiguration('tiller').inspect('watch.budgetUsd')?.globalValue;
  if (command) session.agents.watch(command, { budgetUsd: chosen === undefined ? undefined : Number(chosen) });
  return Boolean(command);
}
