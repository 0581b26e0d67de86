// Finds words that may name a file and a line. The host decides which of them are files.
export interface Reference {
  path: string;
  line?: number | undefined;
}

const PATH = String.raw`(?:[a-z]:)?[\w@./\\-]*[\w-]\.[a-z]\w{0,9}`;
/** As compilers, stack traces, Python and links write it. */
const LINE = String.raw`(?::|#L|\((?=\d+,)|", line )(\d+)(?:[:-]L?\d+|,\d+\))?`;
const IN_PROSE = new RegExp(String.raw`(?<![\w@./\\-])(?:file://)?(${PATH})(?:${LINE})?`, 'gi');
const WHOLE = /^(?:file:\/\/)?([^:#\n]{1,300}?|[a-z]:[^:#\n]+?)(?:(?::|#L)(\d+)(?:[:-]L?\d+)?)?$/i;
const MAX_WORD = 300;

/** A text in pieces, of which some have a reference. */
export function piecesOf(text: string): { text: string; reference?: Reference }[] {
  const pieces: ReturnType<typeof piecesOf> = [];
  let at = 0;
  for (const { 0: whole, 1: path = '', 2: line, index } of text.matchAll(IN_PROSE)) {
    if (path.length > MAX_WORD) continue;
    pieces.push({ text: text.slice(at, index) }, { text: whole, reference: { path, line: Number(line) || undefined } });
    at = index + whole.length;
  }
  return [...pieces, { text: text.slice(at) }];
}

/** For a span of code or a link's target, which may hold any name. */
export function referenceIn(text: string): Reference | undefined {
  const [, path, line] = WHOLE.exec(text) ?? [];
  return path === undefined ? undefined : { path, line: Number(line) || undefined };
}
