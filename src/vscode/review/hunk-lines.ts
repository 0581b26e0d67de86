import type * as vscode from 'vscode';
import { splitLines } from '../../draft/changes/lines.js';
import type { LineRange } from '../../protocol/events/changes.js';

/** Turns the draft's line numbers, which count line feeds, into the editor's, which also count lone carriage returns. */
export function toEditorLines(text: string): (range: LineRange) => LineRange {
  if (!/\r(?!\n)/.test(text)) return (range) => range;
  const starts = [0];
  for (const line of splitLines(text)) starts.push((starts.at(-1) ?? 0) + 1 + (line.match(/\r(?!\n)/g)?.length ?? 0));
  return ({ start, end }) => ({ start: starts[start] ?? 0, end: starts[end] ?? 0 });
}

/** How many lines lie between a line and a hunk. A hunk with no lines on this side is at the line that follows it. */
export function distance({ start, end }: LineRange, line: number): number {
  return Math.max(0, start - line, line - Math.max(start, end - 1));
}

/** The hunk nearest to a line. Of two hunks at one line, the one that has lines on this side wins. */
export function nearest<T extends { lines: LineRange }>(hunks: T[], line: number): T | undefined {
  const rank = ({ lines }: T): number => distance(lines, line) + (lines.start === lines.end ? 0.5 : 0);
  return hunks.toSorted((a, b) => rank(a) - rank(b))[0];
}

export function lineOf({ document }: vscode.TextEditor, { lines }: { lines: LineRange }): number {
  return Math.min(lines.start, document.lineCount - 1);
}

export function isOnScreen(editor: vscode.TextEditor, hunk: { lines: LineRange }): boolean {
  const first = lineOf(editor, hunk);
  return editor.visibleRanges.some(
    ({ start, end }) => first <= end.line && Math.max(first, hunk.lines.end - 1) >= start.line,
  );
}
