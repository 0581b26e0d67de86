// Whether a command's change of one file takes away work that the user has not committed.
import type { RemovedWork } from '../../protocol/events/removed-work.js';
import { rawLines } from '../changes/lines.js';
import { isSameVersion, type FileVersion } from '../changes/version.js';
import { ancestorsOf } from '../files/paths.js';
import { inDiffThread } from '../thread/diff-thread.js';
import type { CommandIntent } from './command-intent.js';
import type { GitObjects } from './git-objects.js';
import { editsLostInRewrite } from './lost-edits.js';
import type { WrittenContent } from './moved-files.js';
import { linesOfEdits } from './removed-lines.js';
import { withoutLayout } from './tokens.js';
import { committedLinesOf, contentOf, editsOfContent, linesOf, type TextEdit } from './user-edits.js';

/** One file as the user has it, as the command found it, and as the command left it. */
export interface Rewrite {
  path: string;
  /** Where `user` is in the workspace, if an earlier command has moved it. */
  movedFrom?: string;
  user: FileVersion | undefined;
  seen: FileVersion | undefined;
  written: FileVersion | undefined;
}

export interface RemovalContext {
  git: GitObjects;
  /** Leads from the workspace to the folder of `git`: '' or a path that ends in '/'. */
  prefix: string;
  intent: CommandIntent;
  /** What the same command has written to other files without removing work there. */
  writtenContent: WrittenContent;
}

/** Comparing the tokens of every line takes many times as long as a diff. */
const MAX_BYTES_ON_MAIN_THREAD = 128 * 1024;
const CONFLICT_MARKER = /^([<|=>])\1{6}(\s|$)/;
const CACHE = /(^|\/)(__pycache__|\.\w*cache|\.DS_Store)(\/|$)/;

export async function findRemoval(rewrite: Rewrite, context: RemovalContext): Promise<RemovedWork | undefined> {
  const { user, written } = rewrite;
  const path = rewrite.movedFrom ?? rewrite.path;
  const { git, prefix, intent } = context;
  if (intent.onlyEdits || isSameVersion(user, written)) return undefined;
  const file = path.slice(prefix.length);
  const head = await git.idOf(file, 'HEAD');
  const index = await git.idOf(file, 0);
  const includesMode = (await revertsMode(rewrite, git, file)) || undefined;

  // A deletion loses nothing that HEAD has, whatever is staged.
  const ids = [...new Set(written ? [head, index ?? head] : [head])];
  const candidates = [user, written].flatMap((version) => version?.bytes ?? []);
  const lost: TextEdit[][] = [];
  for (const id of ids) {
    if (user ? id !== undefined && git.isPlainly(id, user.bytes) : id === undefined) continue;
    const committed = id === undefined ? undefined : await git.read(id, file, candidates);
    if (user && committed?.equals(user.bytes)) continue;
    const edits = await lostEdits(rewrite, committed, context);
    if (edits) lost.push(edits);
  }
  if (lost.length === 0 && !includesMode) return undefined;
  if (index === undefined && (await holdsOnlyConflict(rewrite, git, file))) return undefined;
  return { path, ...linesOfEdits(lost.flat()), includesMode };
}

/** Undefined if nothing is lost. A file that has no lines to compare is lost with no edits. */
async function lostEdits(
  rewrite: Rewrite,
  committed: Buffer | undefined,
  context: RemovalContext,
): Promise<TextEdit[] | undefined> {
  const { path, user, seen, written } = rewrite;
  const { git, intent } = context;
  const isCommitted = written !== undefined && committed?.equals(written.bytes) === true;
  if (!user) return isCommitted && !seen ? [] : undefined;

  if (!written) {
    const edits = editsOfContent(committedLinesOf(committed, user), linesOf(user));
    return (await isDeletedOnPurpose(rewrite, edits, context)) ? undefined : edits;
  }
  if (seen?.bytes.equals(written.bytes)) return undefined;

  const isStored = isCommitted || (await git.has(written.bytes));
  const file = { path, committed, user, seen, written, isStored, commandLines: intent.lines };
  const isLarge = Math.max(user.bytes.length, written.bytes.length) > MAX_BYTES_ON_MAIN_THREAD;
  return isLarge ? inDiffThread('editsLostInRewrite', file) : editsLostInRewrite(file);
}

/** Whether the model passed the file, or an untracked folder above it, to `rm`, or moved the file. */
async function isDeletedOnPurpose(
  { path, user, seen }: Rewrite,
  edits: TextEdit[],
  { git, prefix, intent, writtenContent }: RemovalContext,
): Promise<boolean> {
  if (intent.deletes(path)) return true;
  for (const folder of ancestorsOf(path).filter((ancestor) => intent.deletes(ancestor)))
    if (folder.startsWith(prefix) && !(await git.isFolderInHead(folder.slice(prefix.length)))) return true;
  if (writtenContent.hasFile(seen)) return true;
  if (intent.restores) return false;
  if (CACHE.test(path)) return true;

  const added = edits.flatMap(({ lines }) => lines);
  return writtenContent.hasMostOf(added.length > 0 ? added : contentOf(linesOf(user)));
}

async function revertsMode({ user, seen, written }: Rewrite, git: GitObjects, file: string): Promise<boolean> {
  if (!user || !written || user.type === written.type || seen?.type === written.type) return false;
  return (await git.typeInHead(file)) === written.type;
}

/** In a conflict that the user has not begun to resolve, every line is a marker or comes from a commit. */
async function holdsOnlyConflict({ user }: Rewrite, git: GitObjects, file: string): Promise<boolean> {
  const lines = linesOf(user);
  if (!lines.some((line) => CONFLICT_MARKER.test(line))) return false;
  const committed = new Set<string>();
  for (const stage of [1, 2, 3] as const) {
    const id = await git.idOf(file, stage);
    const bytes = id === undefined ? undefined : await git.read(id, file, []);
    for (const line of bytes ? rawLines(bytes) : []) committed.add(withoutLayout(line));
  }
  return lines.every((line) => CONFLICT_MARKER.test(line) || committed.has(withoutLayout(line)));
}
