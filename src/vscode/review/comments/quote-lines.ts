import * as vscode from 'vscode';
import type { LineRange } from '../../../protocol/events/changes.js';
import { hunkDiffs } from '../hunk-diff.js';
import type { ReviewDocuments } from '../documents/review-documents.js';
import { placeOf } from '../documents/review-uris.js';
import type { ReviewComment } from './comments-message.js';

/** Some lines of one side of a diff, as the model is shown them. A whole hunk comes with its other side. */
export async function quoteLines(
  documents: ReviewDocuments,
  uri: vscode.Uri,
  { start, end }: LineRange,
): Promise<Pick<ReviewComment, 'line' | 'quote'>> {
  const document = await vscode.workspace.openTextDocument(uri);
  const shown = await documents.settledIn(document);
  const { side, form } = placeOf(uri) ?? {};
  const hunk = shown?.hunks.find(
    ({ lines, scope }) =>
      scope !== 'move' && scope !== 'mode' && lines.start === start && Math.max(lines.end, start + 1) === end,
  );
  if (shown && hunk)
    return { line: form ? undefined : hunk.draft.start + 1, quote: (await hunkDiffs(shown.chat, shown.file))(hunk) };

  const isChanged = (line: number): boolean =>
    shown?.hunks.some(({ lines }) => lines.start <= line && line < lines.end) ?? false;
  const signOf = (line: number): string => (side === 'inline' || !isChanged(line) ? ' ' : side === 'base' ? '-' : '+');
  const numbers = Array.from({ length: Math.min(end, document.lineCount) - start }, (_, index) => start + index);
  return {
    line: form || side !== 'draft' ? undefined : start + 1,
    quote: numbers.map((line) => signOf(line) + document.lineAt(line).text),
  };
}
