// Where a replica cannot be bound over the workspace, text that names the one must be made to name the other.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { encodingFor } from '../../../store/decode.js';
import { unlessUnreadable } from '../../walk.js';

/** A folder of the user's, and its copy. Where a path has several partners, the first pair counts. */
export interface PathPair {
  real: string;
  copy: string;
}

const slashed = (file: string): string => file.replaceAll(path.sep, '/');
/** As it is, and as JSON, CMake, Make and shells, Ninja and URLs write it. */
const SPELLINGS: ((file: string) => string)[] = [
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

const ignoresCase = process.platform === 'win32';
const keyOf = (text: string): string => (ignoresCase ? text.toLowerCase() : text);

/** Replaces whole paths in text, in each of the ways in which they are spelled. */
export class PathMap {
  private readonly replacements = new Map<string, string>();
  private readonly pattern: RegExp;
  /** Text that lacks all of these names none of the paths. Looking for them is much quicker than the pattern. */
  private readonly hints: string[];
  private readonly sources: string[];

  static toCopy(pairs: PathPair[]): PathMap {
    return new PathMap(pairs.map(({ real, copy }) => [real, copy]));
  }

  static toReal(pairs: PathPair[]): PathMap {
    return new PathMap(pairs.map(({ real, copy }) => [copy, real]));
  }

  private constructor(pairs: [from: string, to: string][]) {
    const patterns = new Map<string, string>();
    // A result maps to itself, since it may hold the path that it replaces.
    for (const [from, to] of [...pairs, ...pairs.map(([, result]): [string, string] => [result, result])]) {
      const endings = longerNamesBeside(from);
      for (const spell of SPELLINGS.filter((candidate) => !patterns.has(candidate(from)))) {
        const others = endings.map((ending) => String.raw`|${literal(spell(ending))}(?:[/\\"']|$)`).join('');
        patterns.set(spell(from), `${literal(spell(from))}(?!${NAME_CHARACTER}${others})`);
        if (!this.replacements.has(keyOf(spell(from)))) this.replacements.set(keyOf(spell(from)), spell(to));
      }
    }
    const longestFirst = [...patterns].sort(([a], [b]) => b.length - a.length).map(([, pattern]) => pattern);
    this.pattern = new RegExp(`${PATH_START}(?:${longestFirst.join('|')})`, ignoresCase ? 'gimu' : 'gmu');
    this.sources = pairs.flatMap(([from]) => [from, slashed(from)]);
    this.hints = pairs.map(([from]) => (from.match(/[\w.-]+/g) ?? []).sort((a, b) => b.length - a.length)[0] ?? '');
  }

  inText(text: string): string {
    if (!this.hints.some((hint) => text.includes(hint))) return text;
    return text.replace(this.pattern, (found) => this.replacements.get(keyOf(found)) ?? found);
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
    for (const hint of new Set(this.hints)) {
      for (let at = bytes.indexOf(hint); at >= 0 && at < bytes.length; ) {
        const nextZero = bytes.indexOf(0, at);
        const end = nextZero < 0 ? bytes.length : nextZero;
        const text = bytes.toString('utf8', bytes.lastIndexOf(0, at) + 1, end);
        // Rust puts nothing between two strings, so a path there has no bounds to go by.
        if (this.sources.some((source) => text.includes(source))) found.push(text);
        at = bytes.indexOf(hint, end + 1);
      }
    }
    return found;
  }
}

/** What the names of a path's neighbours add to its own, as " copy" does in "/work/app copy". */
function longerNamesBeside(file: string): string[] {
  const name = path.basename(file);
  const names = unlessUnreadable(() => fs.readdirSync(path.dirname(file))) ?? [];
  return names.filter((other) => other !== name && other.startsWith(name)).map((other) => other.slice(name.length));
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
