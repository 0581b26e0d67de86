// Finds the occurrence that the model means by a name, which may be qualified, and perhaps a path and a line.
import { Refusal } from '../base/errors.js';
import { abridged } from '../text/abridge.js';
import { escapeRegExp } from '../text/patterns.js';
import type { SymbolEntry } from './clients/client.js';
import type { SymbolQuery, Target } from './symbol-query.js';

interface Given {
  name: string;
  path?: string | undefined;
  line?: number | undefined;
}

const MAX_CANDIDATES = 10;
/** Models count lines wrongly by a little. */
const LINE_OFFSETS = [0, 1, -1, 2, -2];
const COMMENT = /^\s*(\/\/|\/?\*|# )/;
const STRING = /(["'])(?:\\.|(?!\1).)*\1/g;

/** Refuses where several symbols could be meant, since a rename of the wrong one would look like a success. */
export async function locateSymbol(given: Given, query: SymbolQuery): Promise<Target> {
  const parts = partsOf(given.name);
  const name = parts.at(-1) ?? given.name;
  const qualifier = parts.at(-2);
  if (given.path && given.line) {
    const first = given.line - 1;
    const found = await occurrences(name, given.path, () => LINE_OFFSETS.map((offset) => first + offset), query);
    return onlyMeaning(found, qualifier, query, `at line ${given.line} of ${given.path}`, name);
  }

  const symbols = given.path ? await query.outline(given.path) : await query.search(name, { isWhole: true });
  const named = symbols.filter((symbol) => partsOf(symbol.name).at(-1) === name);
  const [only, ...others] = named.filter((symbol) => qualifier === undefined || isIn(qualifier, symbol));
  if (only && others.length === 0) {
    // A declaration can begin some lines before its name, with a decorator or a comment.
    const { line, character } = only.range.start;
    const found = await occurrences(name, given.path ?? only.file, (all) => all.slice(line), query);
    const target = found.find(({ position }) => position.line > line || position.character >= character) ?? found[0];
    if (target) return target;
  }
  if (named.length > 0) {
    const placeOf = ({ file, range, container }: SymbolEntry): string =>
      `${given.path ?? file}:${range.start.line + 1}${container ? ` (in ${container})` : ''}`;
    const places = abridged(named.map(placeOf), MAX_CANDIDATES).join(', ');
    throw new Refusal(`${name} is declared at ${places}. Give path and line.`);
  }
  if (!given.path)
    throw new Refusal(
      `No language server knows a declaration of ${name} in the project. Give the path and line of a use, or search.`,
    );
  return onlyMeaning(
    await occurrences(name, given.path, (all) => all, query),
    qualifier,
    query,
    `in ${given.path}`,
    name,
  );
}

/** Those on the first of the chosen lines that has the name in its code. */
async function occurrences(
  name: string,
  given: string,
  choose: (lines: number[]) => number[],
  query: SymbolQuery,
): Promise<(Target & { isMember: boolean })[]> {
  const { path, text } = await query.open(given);
  const lines = text.split('\n');
  const word = new RegExp(String.raw`(?<![\p{L}\p{N}_$])${escapeRegExp(name)}(?![\p{L}\p{N}_$])`, 'gu');
  for (const line of choose([...lines.keys()])) {
    const code = lines[line] ?? '';
    if (!code.includes(name) || COMMENT.test(code)) continue;
    const outsideStrings = [...code.replace(STRING, (string) => ' '.repeat(string.length)).matchAll(word)];
    const matches = outsideStrings.length > 0 ? outsideStrings : [...code.matchAll(word)];
    if (matches.length === 0) continue;
    return matches.map(({ index: character }) => {
      const isMember = /(\.|::|->)$/.test(code.slice(0, character));
      return { name, path, position: { line, character }, isMember };
    });
  }
  return [];
}

async function onlyMeaning(
  found: (Target & { isMember: boolean })[],
  qualifier: string | undefined,
  query: SymbolQuery,
  where: string,
  name: string,
): Promise<Target> {
  const members = qualifier === undefined ? [] : found.filter(({ isMember }) => isMember);
  const [first, ...others] = members.length > 0 ? members : found;
  if (!first) throw new Refusal(`${name} is not ${where}.`);
  const meaningOf = async (target: Target): Promise<string> =>
    JSON.stringify(await query.spansAt(target, 'definitions'));
  for (const other of others) {
    if ((await meaningOf(other)) !== (await meaningOf(first)))
      throw new Refusal(
        `${name} means several things ${where}. Give a line that has only the one you mean, or no line.`,
      );
  }
  return first;
}

/** Whether the symbol is a member of the class, or a part of the module, that has this name. */
function isIn(qualifier: string, { name, container = '', file }: SymbolEntry): boolean {
  const owners = [...partsOf(name).slice(0, -1), ...partsOf(container)];
  return owners.includes(qualifier) || (owners.length === 0 && file.split(/[\\/.]/).includes(qualifier));
}

/** "Cart.total", "(*Cart).total" and "Cart::total" all give Cart and total. */
function partsOf(name: string): string[] {
  return name.match(/#?[\p{L}\p{N}_$]+/gu) ?? [];
}
