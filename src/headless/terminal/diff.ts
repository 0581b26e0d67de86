import { isDeepStrictEqual } from 'node:util';
import { canDiff } from '../../draft/changes/file-change.js';
import { splitLines } from '../../draft/changes/lines.js';
import type { FileVersion } from '../../draft/changes/version.js';
import type { FileReview, PendingHunk } from '../../draft/review/change-manager.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { AgentSession } from '../../session/types.js';
import { decode } from '../../text/decode.js';
import type { Style } from './text.js';

type Write = (text: string, style?: Style) => void;

const CONTEXT_LINES = 3;

/** The pending hunks, each under the id by which it is accepted or rejected. */
export async function writeDiff(session: AgentSession, write: Write): Promise<void> {
  const findings = session.flags();
  for (const { path } of await session.changes.list()) {
    const file = await session.changes.review(path);
    if (file) writeFile(file, findings, write);
  }
}

function writeFile(
  { path, kind, hunks, base, draft, addedLines, removedLines }: FileReview,
  findings: Finding[],
  write: Write,
): void {
  const before = linesOf(base);
  const after = linesOf(draft);
  write(`${path.replaceAll('\n', '\\n')} (${kind}, +${addedLines} -${removedLines})`, 'bold');
  for (const [at, hunk] of hunks.entries()) {
    write(`@@ ${hunk.id}${hunk.scope === 'lines' ? ` at line ${hunk.base.start + 1}` : ''}`, 'cyan');
    if (hunk.conflict) write('! You have changed these lines too.', 'yellow');
    for (const { message, isNote, hunks: ids = [] } of findings) {
      if (!isNote && ids.includes(hunk.id)) write(`! ${message}`, 'yellow');
      if (isNote && ids[0] === hunk.id) write(`Note: ${message}`, 'dim');
    }
    if (isOnlyLineEnds(hunk, before, after)) write('  Only line ends or the encoding change.');
    const from = hunks[at - 1]?.base.end ?? 0;
    const to = hunks[at + 1]?.base.start ?? Infinity;
    if (hunk.scope === 'mode') write(`  It becomes ${draft?.type === 'executable' ? '' : 'not '}executable.`);
    else writeHunk(hunk, { before, after, from, to }, write);
  }
}

function isOnlyLineEnds({ scope, base, draft }: PendingHunk, before: string[], after: string[]): boolean {
  return (
    scope === 'lines' && isDeepStrictEqual(before.slice(base.start, base.end), after.slice(draft.start, draft.end))
  );
}

/** A hunk's context lines end at the neighbouring hunks. */
function writeHunk(
  { scope, base, draft }: PendingHunk,
  { before, after, from, to }: { before: string[]; after: string[]; from: number; to: number },
  write: Write,
): void {
  const each = (sign: string, lines: string[], style?: Style): void => {
    for (const line of lines) write(sign + line, style);
  };
  const isPart = scope === 'lines';
  if (isPart) each(' ', before.slice(Math.max(from, base.start - CONTEXT_LINES), base.start));
  each('-', isPart ? before.slice(base.start, base.end) : before, 'red');
  each('+', isPart ? after.slice(draft.start, draft.end) : after, 'green');
  if (isPart) each(' ', before.slice(base.end, Math.min(to, base.end + CONTEXT_LINES)));
}

function linesOf(version: FileVersion | undefined): string[] {
  if (!version) return [];
  if (version.type === 'link') return [`(a link to ${version.bytes.toString()})`];
  if (!canDiff(version, version)) return [`(a binary or very large file of ${version.bytes.length} bytes)`];
  return splitLines(decode(version.bytes)).map((line) => line.replace(/\r?\n$/, ''));
}
