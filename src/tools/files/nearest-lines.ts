const MAX_LINES_COMPARED = 12;
const MAX_LINES_SHOWN = 30;
const MAX_LINE_LENGTH = 300;
/** Of the quoted words, the share that the real lines must hold to be worth showing. */
const MIN_LIKENESS = 0.4;

const wordsOf = (line: string): string[] => line.slice(0, MAX_LINE_LENGTH).match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The real lines that are most like the quoted ones, in words for the model. */
export function nearestLines(lines: string[], quoted: string[]): string | undefined {
  const offsetsByWord = new Map<string, number[]>();
  let total = 0;
  for (const [offset, line] of quoted.slice(0, MAX_LINES_COMPARED).entries()) {
    for (const word of new Set(wordsOf(line))) {
      offsetsByWord.set(word, [...(offsetsByWord.get(word) ?? []), offset]);
      total++;
    }
  }

  // Each word of the file votes for the places at which the quote would have to start.
  const votes = new Uint16Array(lines.length);
  for (const [at, line] of lines.entries()) {
    for (const word of new Set(wordsOf(line))) {
      for (const offset of offsetsByWord.get(word) ?? [])
        if (at >= offset) votes[at - offset] = (votes[at - offset] ?? 0) + 1;
    }
  }
  const most = votes.reduce((a, b) => Math.max(a, b), 0);
  if (most === 0 || most < total * MIN_LIKENESS) return undefined;

  const start = votes.indexOf(most);
  const shown = lines.slice(start, start + Math.min(quoted.length + 1, MAX_LINES_SHOWN));
  const clipped = shown.map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}[…]` : line));
  return `The nearest lines, from line ${start + 1}, are:\n${clipped.join('\n')}`;
}
