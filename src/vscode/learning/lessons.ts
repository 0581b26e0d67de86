// What the user can do with lessons: open them, put one to an A/B test, and take one out.
import * as vscode from 'vscode';
import preamble from '../../../prompts/lessons-file.md';
import type { Workspace } from '../../draft/files/workspace.js';
import { oneLine } from '../../memory/lessons-file.js';
import type { ExperimentCost } from '../../memory/session-memory.js';
import type { Variant } from '../../protocol/events/learning.js';
import { LESSONS_FILE } from '../../store/home.js';
import type { Chat } from '../chat/chat.js';
import { openOrCreate } from '../editor/open-or-create.js';
import { ensureIdle } from '../goal/goals.js';
import { ensureNotBlocked } from '../page/blockers.js';
import { plainText } from '../plain-text.js';
import { reportError } from '../report-error.js';

const RUNS_A_SIDE = [6, 12, 24];

export function openLessons(folder: vscode.Uri): Promise<void> {
  return openOrCreate(vscode.Uri.joinPath(folder, LESSONS_FILE), preamble);
}

export async function pickAndTestLesson(chat: Chat): Promise<void> {
  const proposed = chat.state.pendingWork.lessons.map(({ text }) => text);
  const texts = [...proposed, ...(await chat.session.memory.lessons())];
  if (texts.length === 0) return void vscode.window.showInformationMessage(vscode.l10n.t('There are no lessons yet.'));
  const picked = await vscode.window.showQuickPick(
    texts.map((text) => ({ label: plainText(text), text })),
    { title: vscode.l10n.t('A/B test'), placeHolder: vscode.l10n.t('Which lesson?'), ignoreFocusOut: true },
  );
  if (picked) await testVariant(chat, { kind: 'lesson', text: picked.text });
}

/** Tests the selected text, or else what the user types. */
export async function askAndTestInstructions(chat: Chat): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const text =
    editor?.document.getText(editor.selection).trim() ||
    (await vscode.window.showInputBox({
      title: vscode.l10n.t('A/B test'),
      placeHolder: vscode.l10n.t('Which instructions should be added to the prompt?'),
      ignoreFocusOut: true,
    }));
  if (text?.trim()) await testVariant(chat, { kind: 'instructions', text });
}

/** Starts an A/B test, after the user has seen its estimated time and cost. */
export async function testVariant(chat: Chat, variant: Variant): Promise<void> {
  const { memory } = chat.session;
  if (!ensureNotBlocked() || !ensureIdle(chat)) return;
  const sizes = await Promise.all(
    RUNS_A_SIDE.map(async (runs) => ({
      runs,
      label: vscode.l10n.t('{0} runs with it, and {0} without', runs),
      detail: describeCost(await memory.costOfTest(runs)),
    })),
  );
  const picked = await vscode.window.showQuickPick(sizes, {
    title: vscode.l10n.t('A/B test: {0}', plainText(oneLine(variant.text))),
    placeHolder: vscode.l10n.t('More runs can tell a smaller difference. Your files stay as they are.'),
    ignoreFocusOut: true,
  });
  if (!picked || !ensureIdle(chat)) return;
  void chat.check(() => memory.test(variant, picked.runs));
  await vscode.commands.executeCommand('tiller.focusChat', chat.session.runId);
}

/** Removes a lesson, whether it is kept or only proposed. */
export async function dropLesson({ session: { memory }, state, workspace }: Chat, text: string): Promise<void> {
  for (const lesson of state.pendingWork.lessons) if (lesson.text === text) memory.dismiss(lesson.id);
  if ((await memory.lessons()).includes(text)) return withUndo(workspace, () => memory.remove(text));
  void vscode.window.showInformationMessage(vscode.l10n.t('That lesson is not in use any more.'));
}

/** Offers Undo after a removal, since the lessons file may hold the only copy of the user's text. */
export async function withUndo(
  workspace: Workspace,
  remove: () => Promise<void>,
  onSettled?: () => Promise<void>,
): Promise<void> {
  const before = await workspace.read(LESSONS_FILE);
  await remove();
  const after = await workspace.read(LESSONS_FILE);
  vscode.window
    .showInformationMessage(vscode.l10n.t('That lesson is not in use any more.'), vscode.l10n.t('Undo'))
    .then((choice) => (choice ? workspace.write(LESSONS_FILE, before, after) : undefined))
    .then(onSettled)
    .then(undefined, reportError);
}

function describeCost({ goals, ms, costUsd }: ExperimentCost): string {
  return [
    vscode.l10n.t('about {0} min', Math.ceil(ms / 60_000)),
    costUsd === undefined
      ? vscode.l10n.t('cost unknown')
      : vscode.l10n.t('about {0}', `$${(Math.ceil(costUsd * 100) / 100).toFixed(2)}`),
    vscode.l10n.t('replays: {0}', plainText(goals.map(oneLine).join('; '))),
  ].join(' · ');
}
