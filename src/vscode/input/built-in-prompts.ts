// The tasks that /init and /review stand for.
import * as vscode from 'vscode';
import initPrompt from '../../../prompts/commands/init.md';
import reviewPrompt from '../../../prompts/commands/review.md';
import { Refusal } from '../../base/errors.js';
import { mayBeInRepository } from '../../exec/git.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import { withInstructions } from '../../protocol/transcript/instructions.js';
import { diffChip } from './attachments.js';
import type { Chip } from './chip.js';
import type { Scope } from './typed-mentions.js';

/** These commands run in quick mode, whatever the chat's mode. */
export function isBuiltInPrompt(command: string | undefined): boolean {
  return command === 'init' || command === 'review';
}

export function initTask(words: string): string {
  return taskOf(vscode.l10n.t('Write an AGENTS.md for this project.'), words, initPrompt);
}

/** The draft if it has changes, and else what is not committed. A diff that is attached already comes first. */
export function changesToReview(
  words: string,
  attached: Chip[],
  { chat, folders }: Scope,
): Omit<Chip, 'id'> | undefined {
  if (attached.some(({ kind }) => kind === 'diff')) return undefined;
  if (words === 'draft' || (words !== 'uncommitted' && chat?.pendingHunks.length)) return diffChip('draft');
  return folders.some(({ fsPath }) => mayBeInRepository(fsPath)) ? diffChip() : undefined;
}

/** Throws if the attachments hold nothing to review. */
export function reviewTask(words: string, attachments: Attachment[]): string {
  const diff = attachments.find((one) => one.kind === 'diff' && one.text.trim() !== '');
  const hasCode = attachments.some(({ kind }) => ['file', 'folder', 'lines', 'image'].includes(kind));
  if (!diff && !hasCode)
    throw new Refusal(vscode.l10n.t('There are no changes to review. To have a file reviewed, name it after an @.'));
  const ofDiff =
    diff?.origin === 'draft'
      ? vscode.l10n.t('Review the pending changes.')
      : vscode.l10n.t('Review the uncommitted changes.');
  const wishes = words === 'draft' || words === 'uncommitted' ? '' : words;
  return taskOf(diff ? ofDiff : vscode.l10n.t('Review what is attached.'), wishes, reviewPrompt);
}

/** The first line is the chat's title, and tells the model the user's language. */
function taskOf(request: string, words: string, prompt: string): string {
  return withInstructions([request, words].filter(Boolean).join('\n\n'), prompt);
}
