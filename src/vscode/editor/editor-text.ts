// A file's bytes as the editor's text.
import * as vscode from 'vscode';
import { IndexedLines } from '../../draft/changes/diff/indexed-lines.js';
import { editsBetween } from '../../draft/changes/diff/line-diff.js';
import type { FileVersion } from '../../draft/changes/version.js';
import { withLineFeeds } from '../../text/line-ends.js';

export async function textOf(version: FileVersion | undefined, { encoding }: { encoding: string }): Promise<string> {
  return version ? vscode.workspace.decode(version.bytes, { encoding }) : '';
}

export function textEdits(from: string, to: string): vscode.TextEdit[] {
  const edits = editsBetween(new IndexedLines(withLineFeeds(from)), new IndexedLines(withLineFeeds(to)));
  return edits.map(({ start, end, lines }) =>
    vscode.TextEdit.replace(new vscode.Range(start, 0, end, 0), lines.join('')),
  );
}
