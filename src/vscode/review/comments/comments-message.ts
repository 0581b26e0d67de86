import * as l10n from '@vscode/l10n';
import type { LineRange } from '../../../protocol/events/changes.js';

/** A comment that waits to be sent. It keeps the lines that it was written on, since those can change or be decided. */
export interface ReviewComment {
  id: string;
  /** The document that it is shown in, with its lines there. */
  uri: string;
  lines: LineRange;
  path: string;
  /** Its first line in the file, counted from 1. Absent for a notebook's cell or a whole file. */
  line?: number | undefined;
  /** The lines as a diff. */
  quote: string[];
  text: string;
}

const MAX_LINES_QUOTED = 16;

/** All comments as one message, in the order of their files and lines. */
export function commentsMessage(comments: ReviewComment[]): string {
  const sorted = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.lines.start - b.lines.start);
  const entries = sorted.map(({ path, line, quote, text }) => {
    const shown = quote.length > MAX_LINES_QUOTED ? [...quote.slice(0, MAX_LINES_QUOTED), '…'] : quote;
    const place = line === undefined ? path : `${path}:${line}`;
    return [`${place}: ${text}`, ...shown.map((quoted) => `> ${quoted}`)].join('\n');
  });
  return [l10n.t('My comments on your changes:'), ...entries].join('\n\n');
}
