import type { TextEdit } from 'vscode-languageserver-protocol';
import { Refusal } from '../base/errors.js';
import { isDependency } from '../draft/files/folder-kinds.js';
import { abridged } from '../text/abridge.js';
import { prepareText } from '../tools/files/save-text.js';
import type { ToolOutput } from '../tools/tool.js';
import type { SymbolQuery, Target } from './symbol-query.js';

const MAX_FILES_NAMED = 30;

/** Stages a server's rename as ordinary hunks, in all its files or in none. */
export async function renameSymbol(target: Target, newName: string, query: SymbolQuery): Promise<ToolOutput> {
  const mentions = await query.mentions(target.name);
  const editsWith = (shown: string[]): Promise<Map<string, TextEdit[]>> =>
    query.ask([target.path, ...shown], async (client, running) => {
      const edits = await client.rename({ file: running.absolute(target.path), position: target.position }, newName);
      return new Map([...edits].map(([file, list]) => [ownFile(running.relative(file), running.forUser(file)), list]));
    });
  // A server may count the columns of a file on disk differently, as with a byte order mark. So it is shown each file.
  const first = await editsWith(mentions);
  const unseen = [...first.keys()].filter((file) => file !== target.path && !mentions.includes(file));
  const edits = unseen.length > 0 ? await editsWith([...unseen, ...mentions]) : first;
  if (edits.size === 0) throw new Refusal(`The server cannot rename ${target.name}. Use edit.`);

  const writes = [];
  for (const [path, list] of edits) {
    const file = await query.files.open(path);
    writes.push({ path, ...(await prepareText(file, withEdits(file.text, list))) });
  }
  for (const { stage } of writes) await stage();

  const excerpts = writes.map(({ excerpt }) => excerpt);
  const places = writes.map(({ path }) => `${path} (${edits.get(path)?.length ?? 0})`);
  const left = abridged(await query.mentions(target.name), MAX_FILES_NAMED).join(', ');
  const lines = [
    `Renamed ${target.name} to ${newName} in ${abridged(places, MAX_FILES_NAMED).join(', ')}.`,
    left && `[The word ${target.name} is left in ${left}. It may be in a comment or a string, or name something else.]`,
  ];
  return {
    content: lines.filter(Boolean).join('\n'),
    display: {
      kind: 'diff',
      added: excerpts.reduce((sum, { added }) => sum + added, 0),
      removed: excerpts.reduce((sum, { removed }) => sum + removed, 0),
      patch: writes
        .slice(0, MAX_FILES_NAMED)
        .map(({ path, excerpt }) => `${path}\n${excerpt.patch.trimEnd()}`)
        .join('\n'),
    },
  };
}

function ownFile(relative: string | undefined, absolute: string): string {
  if (relative !== undefined && !isDependency(relative)) return relative;
  throw new Refusal(`That would change ${relative ?? absolute}, which is not the project's own. Nothing was renamed.`);
}

function withEdits(text: string, edits: TextEdit[]): string {
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const spans = edits.map(({ range: { start, end }, newText }) => ({
    from: (starts[start.line] ?? text.length) + start.character,
    to: (starts[end.line] ?? text.length) + end.character,
    newText,
  }));
  let result = '';
  let at = 0;
  for (const { from, to, newText } of spans.sort((a, b) => a.from - b.from)) {
    // Two projects that share a file each give its edits.
    if (from < at) continue;
    result += text.slice(at, from) + newText;
    at = to;
  }
  return result + text.slice(at);
}
