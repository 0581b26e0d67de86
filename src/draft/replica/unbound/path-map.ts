// Where a replica cannot be mounted over the workspace, paths in text are translated between the two.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { encodingFor } from '../../../text/decode.js';
import { escapeRegExp } from '../../../text/patterns.js';
import { unlessUnreadable } from '../../files/walk.js';
import { spellingsOn, type Paths, type Spelling } from './spellings.js';

/** A folder of the user's, and its copy. Where a path has several partners, the first pair counts. */
export interface PathPair {
  real: string;
  copy: string;
}

type Replacement = [from: string, to: string];

/** /work/app is not in /mnt/work/app, and it is in -I/work/app. */
export const PATH_START = String.raw`(?:(?<![\p{L}\p{N}_.-])|(?<=(?:^|[\s"',;=])-[A-Za-z]{1,12}))`;
/** /work/app is not in /work/app-old. */
export const NAME_CHARACTER = String.raw`[\p{L}\p{N}_.-]`;

const MAX_HELD_LENGTH = 2 ** 20;

/** Replaces whole paths in text, in each of the ways in which they are spelled. */
export class PathMap {
  private readonly replacements = new Map<string, string>();
  private readonly pattern: RegExp;
  private readonly keyOf: (text: string) => string;
  /** Text without any of these hints has none of the paths. Looking for them is much quicker than the pattern. */
  private readonly hints: RegExp;
  /** The hints as they stand in bytes that are read as Latin-1. */
  private readonly byteHints: RegExp;

  /** Only whole paths count. A copy's path stays as it is, though it may hold the user's. */
  static toCopy(pairs: PathPair[], system: Paths = path): PathMap {
    const replacements = pairs.map(({ real, copy }): Replacement => [real, copy]);
    const kept = pairs.map(({ copy }): Replacement => [copy, copy]);
    return new PathMap(replacements, kept, wholePath, system);
  }

  /** No other text looks like a copy's path, so it counts wherever it stands. What lies beside the copy is mapped too. */
  static toReal(pairs: PathPair[], system: Paths = path): PathMap {
    const above = (file: string): string => system.join(file, '..', system.sep);
    const parents = pairs
      .filter(({ real, copy }) => system.basename(real) === system.basename(copy))
      .map(({ real, copy }): Replacement => [above(copy), above(real)]);
    const whole = [...pairs.map(({ real, copy }): Replacement => [copy, real]), ...parents];
    const rests = whole.map((replacement) => withoutCommonStart(replacement, system));
    return new PathMap([...whole, ...rests], [], (from, spell) => escapeRegExp(spell(from)), system);
  }

  private constructor(
    replacements: Replacement[],
    kept: Replacement[],
    patternFor: (from: string, spell: Spelling) => string,
    system: Paths,
  ) {
    const spellings = spellingsOn(system);
    const caseFlag = system.sep === '/' ? '' : 'i';
    const keyOf = (this.keyOf = (text) => (caseFlag ? text.toLowerCase() : text));
    const patterns = new Map<string, string>();
    for (const [from, to] of [...replacements, ...kept]) {
      for (const spell of spellings) {
        if (this.replacements.has(keyOf(spell(from)))) continue;
        patterns.set(spell(from), patternFor(from, spell));
        this.replacements.set(keyOf(spell(from)), spell(to));
      }
    }
    const longestFirst = [...patterns].sort(([a], [b]) => b.length - a.length).map(([, pattern]) => pattern);
    this.pattern = new RegExp(longestFirst.join('|'), `gmu${caseFlag}`);
    const spelled = [...new Set(replacements.flatMap(([from]) => spellings.map((spell) => spell(from))))];
    this.hints = new RegExp(spelled.map(escapeRegExp).join('|'), caseFlag);
    const asBytes = spelled.map((text) => escapeRegExp(Buffer.from(text).toString('latin1')));
    this.byteHints = new RegExp(asBytes.join('|'), `g${caseFlag}`);
  }

  inText(text: string): string {
    if (!this.hints.test(text)) return text;
    return text.replace(this.pattern, (found) => this.replacements.get(this.keyOf(found)) ?? found);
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
    if (!isWide && (bytes.includes(0) || bytes.toString('latin1').search(this.byteHints) < 0)) return bytes;
    const encoding = isWide ? 'utf16le' : isUtf8(bytes) ? 'utf8' : 'latin1';
    const text = bytes.toString(encoding);
    const mapped = this.inText(text);
    return mapped === text ? bytes : Buffer.from(mapped, encoding);
  }

  /** The strings of a binary file that hold one of the paths. */
  stringsIn(bytes: Buffer): string[] {
    const found: string[] = [];
    let end = 0;
    // Rust puts nothing between two strings, so a path there has no bounds to go by.
    for (const { index } of bytes.toString('latin1').matchAll(this.byteHints)) {
      if (index < end) continue;
      const nextZero = bytes.indexOf(0, index);
      end = nextZero < 0 ? bytes.length : nextZero;
      found.push(bytes.toString('utf8', bytes.lastIndexOf(0, index) + 1, end));
    }
    return found;
  }
}

/** A command that replaces /home/me by $HOME does so in the copy's path too. What is left of that path still counts. */
function withoutCommonStart([from, to]: Replacement, { sep }: Paths): Replacement {
  const fromNames = from.split(sep);
  const toNames = to.split(sep);
  const common = fromNames.findIndex((name, index) => name !== toNames[index]);
  if (common < 1) return [from, to];
  return [['', ...fromNames.slice(common)].join(sep), ['', ...toNames.slice(common)].join(sep)];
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
