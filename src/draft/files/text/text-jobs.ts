// Work on a whole text file, with inputs and results that can cross to another thread.
import { excerptOf, type Excerpt } from '../../changes/excerpt.js';
import { TextFile } from './text-file.js';

export interface EncodedText {
  bytes: Buffer;
  encoding: string;
}

export interface Rewritten {
  bytes: Buffer;
  excerpt: Excerpt;
}

export function decodeText({ bytes, encoding }: EncodedText): string {
  return new TextFile(bytes, encoding).text;
}

export function rewriteText({ bytes, encoding, text }: EncodedText & { text: string }): Rewritten {
  const file = new TextFile(bytes, encoding);
  const edits = file.editsTo(text);
  return { bytes: file.withEdits(edits), excerpt: excerptOf(file.lines, edits) };
}

export function quoteChange({ from, to }: { from: Buffer; to: Buffer }): string {
  const file = new TextFile(from, 'utf8');
  return excerptOf(file.lines, file.editsTo(new TextFile(to, 'utf8').text)).patch;
}
