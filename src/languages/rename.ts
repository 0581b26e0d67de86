import type { TextEdit } from 'vscode-languageserver-protocol';
import { Refusal } from '../base/errors.js';
import { getOrCreate } from '../base/maps.js';
import { isDependency } from '../draft/files/folder-kinds.js';
import type { OpenFile } from '../draft/files/open-file.js';
import { abridged } from '../text/abridge.js';
import { escapeRegExp } from '../text/patterns.js';
import { prepareText } from '../tools/files/save-text.js';
import type { ToolContext, ToolOutput } from '../tools/tool.js';
import { draftTexts } from './draft-texts.js';
import type { SymbolQuery, Target } from './symbol-query.js';

const MAX_FILES_NAMED = 30;
const MAX_STEPS = 20;

/** Stages a server's rename as ordinary hunks, in all its files or in none. */
export async function renameSymbol(
  target: Target,
  newName: string,
  query: SymbolQuery,
  { announce }: ToolContext,
): Promise<ToolOutput> {
  if (newName === target.name) throw new Refusal(`It is called ${newName} already.`);
  const originals = new Map<string, OpenFile>();
  const mentions = await query.mentions(target.name);
  let next: Target | undefined = await declarationOf(target, query);
  for (let step = 0; next; step++) {
    if (step === MAX_STEPS) throw new Refusal(`${target.name} is exported through too many files. Use edit.`);
    for (const [path, edits] of await editsAt(next, newName, mentions, query)) {
      const file = originals.get(path) ?? (await query.files.open(path));
      const text = query.unstaged.get(path) ?? file.text;
      if ((query.shown.get(path) ?? text) !== text) throw new Refusal(`${path} has just changed. Try again.`);
      originals.set(path, file);
      query.unstaged.set(
        path,
        withEdits(text, edits).replace(aliasPattern(newName, newName), () => newName),
      );
    }
    next = keptAlias(target.name, newName, originals, query.unstaged);
  }

  await announce([...query.unstaged].map(([path, content]) => ({ name: 'write', input: { path, content } })));
  const writes = [];
  for (const [path, file] of originals)
    writes.push({ path, ...(await prepareText(file, query.unstaged.get(path) ?? file.text)) });
  for (const { stage } of writes) await stage();

  const excerpts = writes.map(({ excerpt }) => excerpt);
  const places = writes.map(({ path }) => path);
  const left = abridged(await query.mentions(target.name), MAX_FILES_NAMED).join(', ');
  const lines = [
    `Renamed ${target.name} to ${newName} in ${abridged(places, MAX_FILES_NAMED).join(', ')}.`,
    left && `[The word ${target.name} is left in ${left}. See whether it means this symbol there.]`,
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

/** At a use of an imported name, TypeScript would rename it in that file alone. */
async function declarationOf(target: Target, query: SymbolQuery): Promise<Target> {
  const [found] = await query.spansAt(target, 'definitions');
  const text = found && !isDependency(found.file) && (await draftTexts([found.file], query.files)).get(found.file);
  if (!found || !text) return target;
  const { start } = found.range;
  const hasName = text.split('\n')[start.line]?.startsWith(target.name, start.character);
  return hasName ? { ...target, path: found.file, position: start } : target;
}

async function editsAt(
  { name, path, position }: Target,
  newName: string,
  mentions: string[],
  query: SymbolQuery,
): Promise<Map<string, TextEdit[]>> {
  const ask = (shown: string[]): Promise<Map<string, TextEdit[]>> =>
    query.ask([path, ...shown], async (client, running) => {
      const place = { file: running.absolute(path), position };
      const edits = await client.rename(place, newName);
      const mayLackFiles = running.server.kind.renamesOnlyIncluded && edits.size > 0;
      const uses = mayLackFiles ? await client.references(place) : [];
      for (const { file, range } of uses.filter((use) => !edits.has(use.file))) {
        const line = query.shown.get(running.relative(file) ?? '')?.split('\n')[range.start.line];
        if (line?.slice(range.start.character, range.end.character) === name)
          getOrCreate(edits, file, () => []).push({ range, newText: newName });
      }
      return new Map([...edits].map(([file, list]) => [ownFile(running.relative(file), running.forUser(file)), list]));
    });
  const edits = await ask(mentions);
  if (edits.size === 0) throw new Refusal(`The server cannot rename ${name}. Use edit.`);
  // A server may count the columns of a file on disk differently, as with a byte order mark. So it is shown each file.
  const unseen = [...edits.keys()].filter((file) => !query.shown.has(file));
  return unseen.length > 0 ? ask([...unseen, ...mentions]) : edits;
}

/** TypeScript turns `export { a }` into `export { b as a }`, and leaves the importers as they are. That `a` is renamed next. */
function keptAlias(
  name: string,
  newName: string,
  originals: Map<string, OpenFile>,
  texts: Map<string, string>,
): Target | undefined {
  for (const [path, text] of texts) {
    if (!/\.[cm]?[jt]sx?$/.test(path) || aliasPattern(newName, name).test(originals.get(path)?.text ?? '')) continue;
    const found = aliasPattern(newName, name).exec(text);
    const lines = found && text.slice(0, found.index + found[0].length - name.length).split('\n');
    if (lines) return { name, path, position: { line: lines.length - 1, character: lines.at(-1)?.length ?? 0 } };
  }
  return undefined;
}

/** Matches in a list of exports alone, since `as` also casts. */
function aliasPattern(name: string, alias: string): RegExp {
  const inList = String.raw`(?<=\bexport\s+(?:type\s+)?\{[^}]*)`;
  return new RegExp(String.raw`(?<![\w$])${escapeRegExp(name)} as ${escapeRegExp(alias)}(?![\w$])${inList}`, 'g');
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
