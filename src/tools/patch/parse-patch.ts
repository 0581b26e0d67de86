// The patch format that OpenAI's models are trained on. It places a change by the lines around it, and has no numbers.
import { Refusal } from '../../base/errors.js';

export interface PatchLine {
  mark: ' ' | '-' | '+';
  text: string;
}

export interface Chunk {
  /** Lines above the change, such as a class's and then a method's first line. */
  anchors: string[];
  lines: PatchLine[];
  isAtEnd: boolean;
}

export type FilePatch =
  | { kind: 'add'; path: string; text: string }
  | { kind: 'delete'; path: string }
  | { kind: 'update'; path: string; movedTo: string | undefined; chunks: Chunk[] };

const HEADER = /^\*\*\* (Add|Delete|Update) File: *(.*\S)/;
const MOVE = /^\*\*\* Move to: *(.*\S)/;
const BODY = /^ *\*\*\* Begin Patch *\n([^]*)^\*\*\* End Patch *$/m;
/** The numbers of a unified diff, which say nothing here. */
const LINE_RANGES = /^-\d+(,\d+)? \+\d+(,\d+)? @@/;

export function parsePatch(patch: string): FilePatch[] {
  const body = BODY.exec(patch.replaceAll('\r\n', '\n'))?.[1];
  if (body === undefined) throw invalid('It must start with "*** Begin Patch" and end with "*** End Patch".');
  const sections: { header: RegExpExecArray; lines: string[] }[] = [];
  for (const line of body.split('\n')) {
    const header = HEADER.exec(line);
    if (header) sections.push({ header, lines: [] });
    else if (/^\*\*\* (Begin|End) Patch/.test(line)) continue;
    else if (sections.length > 0) sections.at(-1)?.lines.push(line);
    else if (line.trim())
      throw invalid(`"${line}" is not "*** Add File: ", "*** Update File: " or "*** Delete File: ".`);
  }
  if (sections.length === 0) throw invalid('It names no file.');

  return sections.map(({ header: [, action, path = ''], lines: all }): FilePatch => {
    const lines = all.slice(0, all.findLastIndex((line) => line !== '') + 1);
    if (action === 'Delete') return { kind: 'delete', path };
    if (action === 'Add') return { kind: 'add', path, text: lines.map((line) => addedLine(line, path)).join('') };
    const movedTo = MOVE.exec(lines[0] ?? '')?.[1];
    const chunks = chunksIn(lines.slice(movedTo ? 1 : 0), path);
    if (chunks.length === 0 && !movedTo) throw invalid(`It has no change for ${path}.`);
    return { kind: 'update', path, movedTo, chunks };
  });
}

function addedLine(line: string, path: string): string {
  if (line !== '' && !line.startsWith('+'))
    throw invalid(`Each line of the new file ${path} must start with "+": ${line}`);
  return `${line.slice(1)}\n`;
}

function chunksIn(lines: string[], path: string): Chunk[] {
  let chunk: Chunk = { anchors: [], lines: [], isAtEnd: false };
  const chunks = [chunk];
  for (const line of lines) {
    const mark = line.charAt(0);
    if (line.startsWith('@@')) {
      if (chunk.lines.length > 0) chunks.push((chunk = { anchors: [], lines: [], isAtEnd: false }));
      const anchor = line.slice(2).trim().replace(LINE_RANGES, '').trim();
      if (anchor) chunk.anchors.push(anchor);
    } else if (line.trim() === '*** End of File') chunk.isAtEnd = true;
    else if (mark === ' ' || mark === '-' || mark === '+') chunk.lines.push({ mark, text: line.slice(1) });
    // Models drop the space before an empty line.
    else if (mark === '') chunk.lines.push({ mark: ' ', text: '' });
    else if (!line.startsWith('\\ No newline'))
      throw invalid(`In ${path}, each line must start with " ", "-" or "+": ${line}`);
  }
  return chunks.filter((one) => one.lines.some(({ mark, text }) => mark !== ' ' || text !== ''));
}

function invalid(reason: string): Refusal {
  return new Refusal(`The patch was not applied. ${reason}`, { fault: 'call' });
}
