// Reads and rewrites a text file on the main thread where that is quick, and otherwise in the diff thread.
import { excerptOf } from '../../changes/excerpt.js';
import { LARGE_TEXT_BYTES } from '../../changes/version.js';
import { inDiffThread } from '../../thread/diff-thread.js';
import { TextFile } from './text-file.js';
import type { Rewritten } from './text-jobs.js';

export interface EditableText {
  text: string;
  rewrite(text: string): Promise<Rewritten>;
}

export async function openText(bytes: Buffer, encoding: string): Promise<EditableText> {
  if (bytes.length > LARGE_TEXT_BYTES) {
    const text = await inDiffThread('decodeText', { bytes, encoding });
    return { text, rewrite: (newText) => rewrite(bytes, encoding, newText) };
  }
  const file = new TextFile(bytes, encoding);
  return { text: file.text, rewrite: (newText) => rewrite(bytes, encoding, newText, file) };
}

/** `file` is the decoded bytes, for a caller that has them already. */
export async function rewrite(bytes: Buffer, encoding: string, text: string, file?: TextFile): Promise<Rewritten> {
  if (Math.max(bytes.length, text.length) <= LARGE_TEXT_BYTES) {
    file ??= new TextFile(bytes, encoding);
    const edits = file.quickEditsTo(text);
    if (edits) return { bytes: file.withEdits(edits), excerpt: excerptOf(file.lines, edits) };
  }
  return inDiffThread('rewriteText', { bytes, encoding, text });
}

/** The changed lines of two versions, for the model to read. */
export async function quoteLines(from: Buffer, to: Buffer): Promise<string> {
  if (Math.max(from.length, to.length) <= LARGE_TEXT_BYTES) {
    const file = new TextFile(from, 'utf8');
    const edits = file.quickEditsTo(new TextFile(to, 'utf8').text);
    if (edits) return excerptOf(file.lines, edits).patch;
  }
  return inDiffThread('quoteChange', { from, to });
}
