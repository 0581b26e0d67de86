// Where a replica cannot be mounted over the workspace, paths in text are translated between the two.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { encodingFor } from '../../../text/decode.js';
import { escapeRegExp } from '../../../text/patterns.js';
import { unlessUnreadable } from '../../files/walk.js';

/** A folder of the user's, and its copy. Where a path has several partners, the first pair counts. */
export interface PathPair {
  real: string;
  copy: string;
}

type Replacement = [from: string, to: string];
type Spelling = (file: string) => string;

const slashed = (file: string): string => file.replaceAll(path.sep, '/');
/** The spellings of a path: plain, and as JSON, CMake, Make and shells, Ninja and URLs write it. */
const SPELLINGS: Spelling[] = [
  (file) => file,
  (file) => file.replaceAll('\\', '\\\\'),
  slashed,
  (file) => slashed(file).replaceAll('/', '\\/'),
  (file) => slashed(file).replaceAll(' ', '\\ '),
  (file) => slashed(file).replace(/[ :$]/g, '$$$&'),
  (file) => encodeURI(slashed(file)),
];
/** /work/app is not in /mnt/work/app, and it is in -I/work/app. */
export const PATH_START = String.raw`(?:(?<![\p{L}\p{N}_.-])|(?<=(?:^|[\s"',;=])-[A-Za-z]{1,12}))`;
/** /work/app is not in /work/app-old. */
export const NAME_CHARACTER = String.raw`[\p{L}\p{N}_.-]`;

const MAX_HELD_LENGTH = 2 ** 20;

const ignoresCase = process.platform === 'win32';
const keyOf = (text: string): string => (ignoresCase ? text.toLowerCase() : text);

/** Replaces whole paths in text, in each of the ways in which they are spelled. */
export class PathMap {
  private readonly replacements = new Map<string, string>();
  private readonly pattern: RegExp;
  /** Text without any of these hints has none of the paths. Looking for them is much quicker than the pattern. */
  private readonly hints: string[];

  /** Only whole paths count. A copy's path stays as it is, though it may hold the user's. */
  static toCopy(pairs: PathPair[]): PathMap {
    const replacements = pairs.map(({ real, copy }): Replacement => [real, copy]);
    const kept = pairs.map(({ copy }): Replacement => [copy, copy]);
    return new PathMap(replacements, kept, wholePath);
  }

  /** No other text looks like a copy's path, so it counts wherever it stands. What lies beside the copy is mapped too. */
  static toReal(pairs: PathPair[]): PathMap {
    const parents = pairs
      .filter(({ real, copy }) => path.basename(real) === path.basename(copy))
      .map(({ real, copy }): Replacement => [path.join(copy, '..', path.sep), path.join(real, '..', path.sep)]);
    const whole = [...pairs.map(({ real, copy }): Replacement => [copy, real]), ...parents];
    return new PathMap([...whole, ...whole.map(withoutCommonStart)], [], (from, spell) => escapeRegExp(spell(from)));
  }

  private constructor(
    replacements: Replacement[],
    kept: Replacement[],
    patternFor: (from: string, spell: Spelling) => string,
  ) {
    const patterns = new Map<string, string>();
    for (const [from, to] of [...replacements, ...kept]) {
      for (const spell of SPELLINGS) {
        if (this.replacements.has(keyOf(spell(from)))) continue;
        patterns.set(spell(from), patternFor(from, spell));
        this.replacements.set(keyOf(spell(from)), spell(to));
      }
    }
    const longestFirst = [...patterns].sort(([a], [b]) => b.length - a.length).map(([, pattern]) => pattern);
    this.pattern = new RegExp(longestFirst.join('|'), ignoresCase ? 'gimu' : 'gmu');
    // On Windows, programs differ in the case of the drive's letter.
    const spelled = replacements.flatMap(([from]) => SPELLINGS.map((spell) => spell(from).replace(/^[A-Z]/i, '')));
    this.hints = [...new Set(spelled)];
  }

  inText(text: string): string {
    if (!this.hints.some((hint) => text.includes(hint))) return text;
    return text.replace(this.pattern, (found) => this.replacements.get(keyOf(found)) ?? found);
  }

  /** Translates text that comes in pieces. A path may span two pieces, but not two lines. */
  async *inPieces(pieces: AsyncIterable<string>): AsyncGenerator<string> {
    let held = '';
    for await (const piece of pieces) {
      const text = held + piece;
      const end = Math.max(text.lastIndexOf('\n') + 1, text.length > MAX_HELD_LENGTH ? text.length : 0);
      held = text.slice(end);
      if (end > 0) yield this.inText(text.slice(0, end));
    }
    yield this.inText(held);
  }

  /** A text file keeps its encoding. A binary file, and one without the paths, is returned as it is. */
  inFile(bytes: Buffer): Buffer {
    const isWide = encodingFor(bytes, 'utf8').encoding === 'utf16le' && bytes.length % 2 === 0;
    if (!isWide && (!this.hints.some((hint) => bytes.includes(hint)) || bytes.includes(0))) return bytes;
    const encoding = isWide ? 'utf16le' : isUtf8(bytes) ? 'utf8' : 'latin1';
    const text = bytes.toString(encoding);
    const mapped = this.inText(text);
    return mapped === text ? bytes : Buffer.from(mapped, encoding);
  }

  /** The strings of a binary file that hold one of the paths. */
  stringsIn(bytes: Buffer): string[] {
    const found: string[] = [];
    // Rust puts nothing between two strings, so a path there has no bounds to go by.
    for (const hint of this.hints) {
      let at = bytes.indexOf(hint);
      while (at >= 0) {
        const nextZero = bytes.indexOf(0, at);
        const end = nextZero < 0 ? bytes.length : nextZero;
        found.push(bytes.toString('utf8', bytes.lastIndexOf(0, at) + 1, end));
        at = bytes.indexOf(hint, end);
      }
    }
    return found;
  }
}

/** A command that replaces /home/me by $HOME does so in the copy's path too. What is left of that path still counts. */
function withoutCommonStart([from, to]: Replacement): Replacement {
  const fromNames = from.split(path.sep);
  const toNames = to.split(path.sep);
  const common = fromNames.findIndex((name, index) => name !== toNames[index]);
  if (common < 1) return [from, to];
  return [['', ...fromNames.slice(common)].join(path.sep), ['', ...toNames.slice(common)].join(path.sep)];
}

function wholePath(file: string, spell: Spelling): string {
  const others = longerNamesBeside(file).map((ending) => String.raw`|${escapeRegExp(spell(ending))}(?:[/\\"']|$)`);
  return `${PATH_START}${escapeRegExp(spell(file))}(?!${NAME_CHARACTER}${others.join('')})`;
}

/** What the names of a path's neighbours add to its own, as " copy" does in "/work/app copy". */
function longerNamesBeside(file: string): string[] {
  const name = path.basename(file);
  const names = unlessUnreadable(() => fs.readdirSync(path.dirname(file))) ?? [];
  return names.filter((other) => other !== name && other.startsWith(name)).map((other) => other.slice(name.length));
}
