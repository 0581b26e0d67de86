// Which of the user's uncommitted edits a rewrite of their file has lost. The input can cross to another thread.
import { canDiff } from '../changes/file-change.js';
import type { FileVersion } from '../changes/version.js';
import { CommandIntent } from './command-intent.js';
import { committedLinesOf, editsOfContent, editsOfLines, linesOf, outcomeOf, type TextEdit } from './user-edits.js';

export interface RewrittenFile {
  path: string;
  committed: Buffer | undefined;
  user: FileVersion;
  seen: FileVersion | undefined;
  written: FileVersion;
  /** Whether the repository has the written bytes, in any commit or stash. */
  isStored: boolean;
  commandLines: string[];
}

/** Undefined if nothing is lost. */
export function editsLostInRewrite(file: RewrittenFile): TextEdit[] | undefined {
  const { path, committed, user, seen, written, isStored } = file;
  const intent = new CommandIntent(file.commandLines);
  const isCommitted = committed?.equals(written.bytes) === true;
  const oldLines = committedLinesOf(committed, user);
  const edits = editsOfContent(oldLines, linesOf(user));
  if (!canDiff(user, written)) return isStored || intent.discards ? edits : undefined;
  if (isStored && intent.restores) return [...edits, ...(isCommitted ? editsOfLines(oldLines, linesOf(user)) : [])];

  const before = editsOfContent(oldLines, linesOf(seen));
  const after = editsOfContent(oldLines, linesOf(written));
  const outcomes = edits
    .map((edit) => ({ edit, outcome: outcomeOf(edit, after) }))
    .filter(({ edit, outcome }) => outcome === 'kept' || outcomeOf(edit, before) !== 'reverted')
    .filter(({ edit }) => intent.restores || !intent.aimsAt(path, edit.added.size > 0 ? edit.added : edit.dropped));
  const reverted = outcomes.filter(({ outcome }) => outcome === 'reverted').map(({ edit }) => edit);
  const gone = outcomes.filter(({ outcome }) => outcome !== 'kept').map(({ edit }) => edit);
  if (isStored) return gone.length > 0 ? edits : undefined;
  // Git puts whole files back. A linter that drops one of the user's lines leaves their others.
  if (gone.length > 0 && gone.length === outcomes.length && (reverted.length > 0 || intent.discards)) return gone;
  return intent.restores && reverted.length > 0 ? reverted : undefined;
}
