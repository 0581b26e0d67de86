import * as vscode from 'vscode';
import type { Chat } from '../chat/chat.js';
import type { ReviewFile } from './review-file.js';

const MAX_PATHS_NAMED = 15;

/** The paths of these changes, old and new, that have unsaved text in the editor. */
export function unsavedAmong({ workspace }: Chat, files: Pick<ReviewFile, 'path' | 'from'>[]): string[] {
  const paths = new Set(files.flatMap(({ path, from }) => [path, from]));
  return workspace.unsavedPaths().filter((path) => paths.has(path));
}

/** Asks to save files, for something that sees only the disk. Returns whether none is left unsaved. */
export async function offerToSave(chat: Chat, paths: string[], reason: string): Promise<boolean> {
  const [first] = paths;
  if (first === undefined) return true;
  const question =
    paths.length === 1 ? vscode.l10n.t('Save {0} first?', first) : vscode.l10n.t('Save {0} files first?', paths.length);
  const detail = [reason, ...(paths.length > 1 ? listOfPaths(paths) : [])].join('\n');
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, vscode.l10n.t('Save')))) return false;
  return save(chat, paths);
}

export async function save({ workspace, files }: Chat, paths: string[]): Promise<boolean> {
  const isSaved = await workspace.save(paths);
  await files.refresh();
  return isSaved;
}

export function listOfPaths(paths: string[]): string[] {
  return [...paths.slice(0, MAX_PATHS_NAMED), ...(paths.length > MAX_PATHS_NAMED ? ['…'] : [])];
}
