// Finds the workspace's absolute path in a command line by following each path on disk, so that every spelling counts.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import querystring from 'node:querystring';
import { isPlain, isWithin } from '../../../base/absolute-paths.js';
import { platform } from '../../../platform/platform.js';
import { unlessUnreadable } from '../../files/walk.js';
import { NAME_CHARACTER, PATH_START, type PathPair } from './path-map.js';
import { PLAIN_LINK } from './plain-link.js';
import { isMereText } from './quoted-text.js';

const isWindows = !platform.isPosix;
const QUOTE = String.raw`\\"|["']`;
const SLASH = isWindows ? String.raw`[/\\]` : '/';
const HOME = String.raw`~|\$HOME|\$\{HOME\}|\$(?:env:)?USERPROFILE`;
/** Git Bash spells C: as /c. */
const TOP = isWindows ? `(?:([A-Z]):(?=${SLASH})|/([A-Z])(?=/))` : '(?=/)';
const START = new RegExp(`${PATH_START}(?:(${HOME})(?=(?:${QUOTE})?${SLASH})|${TOP})`, isWindows ? 'giu' : 'gu');
const SEPARATOR = new RegExp(`((?:${QUOTE})*)${SLASH}+`, 'y');
const UP_TO_SEPARATOR = isWindows ? /(?:[^/\\\n]|\\ ){1,300}/y : /[^/\n]{1,300}/y;
const CONTINUES_NAME = new RegExp(NAME_CHARACTER, 'u');
/** An apostrophe inside quotes, a quote, or a character that bash or PowerShell escapes. */
const SHELL_SYNTAX = new RegExp(String.raw`('\\''|'"'"')|(${QUOTE})|${isWindows ? '[`\\\\]' : '\\\\'}(.)`, 'g');

/** These paths lead elsewhere for the command than for Tiller. */
const PER_PROCESS = /^\/(proc$|dev\/(fd|std\w+)$)/;

/** One name of a path, as a command line has it. */
interface Step {
  name: string;
  /** The quotes that open or close within it. */
  quotes: string;
  end: number;
  /** Where it leads, without links. */
  real: string;
}

/** A command line in which each absolute path that leads into the workspace, or a linked package, leads into its copy. */
export function commandInCopy(command: string, workspace: PathPair, linked: PathPair[]): string {
  let mapped = '';
  let done = 0;
  for (const { 0: start, 1: home, 2: drive, 3: bashDrive, index } of command.matchAll(START)) {
    if (index < done) continue;
    const top = home ? os.homedir() : isWindows ? `${drive ?? bashDrive}:\\` : '/';
    const found = follow(command, index + start.length, top, [workspace, ...linked]);
    // A hunk would get the full path in place of ~ or $HOME.
    if (!found || (home && platform.shell().syntax !== 'powershell' && isMereText(command, index))) continue;
    const copy = plainSpelling(found.names, workspace.copy);
    // In a list such as PATH, the colon of a drive would split the path.
    mapped += command.slice(done, index) + (bashDrive ? copy.replace(/^(\w):/, '/$1') : copy) + found.quotes;
    done = found.end;
  }
  return mapped + command.slice(done);
}

/**
 * Finds the start of a path that must be replaced: where it ends, and the names that lead from beside the first pair's copy to
 * that place. Its quotes must stay, so that the rest of the line means the same.
 */
function follow(
  command: string,
  start: number,
  top: string,
  pairs: [PathPair, ...PathPair[]],
): { names: string[]; quotes: string; end: number } | undefined {
  const steps: Step[] = [];
  const pairFor = (file: string): PathPair | undefined => pairs.find(({ real }) => isWithin(real, file));
  let real = top;
  let pair: PathPair | undefined;
  while (!pair) {
    const at = (SEPARATOR.lastIndex = steps.at(-1)?.end ?? start);
    const separator = SEPARATOR.exec(command);
    const step = separator && stepAt(command, at + separator[0].length, real, (file) => pairFor(file) !== undefined);
    if (!step) return undefined;
    steps.push({ ...step, quotes: `${separator[1] ?? ''}${step.quotes}` });
    real = step.real;
    pair = pairFor(real);
  }
  const copy = path.join(pair.copy, path.relative(pair.real, real));
  const names = path.relative(path.dirname(pairs[0].copy), copy).split(path.sep);
  // The names that both paths end with stay as the command spells them.
  while (names.length > 0 && isSameName(names.at(-1), steps.at(-1)?.name)) {
    names.pop();
    steps.pop();
  }
  return { names, quotes: steps.map((step) => step.quotes).join(''), end: steps.at(-1)?.end ?? start };
}

function isSameName(a = '', b = ''): boolean {
  return isWindows ? a.toLowerCase() === b.toLowerCase() : a === b;
}

function plainSpelling([first, ...rest]: string[], tree: string): string {
  const name = first === path.basename(tree) && !isPlain(first) ? PLAIN_LINK : first;
  return [path.dirname(tree).replaceAll(path.sep, '/'), name, ...rest].filter(Boolean).join('/');
}

/** The longest text at `start` that names something in `folder`. */
function stepAt(command: string, start: number, folder: string, isCopied: (file: string) => boolean): Step | undefined {
  UP_TO_SEPARATOR.lastIndex = start;
  const [text = ''] = UP_TO_SEPARATOR.exec(command) ?? [];
  for (let length = text.length; length > 0; length--) {
    const spelled = text.slice(0, length);
    const next = command.charAt(start + length);
    if (CONTINUES_NAME.test(next) || /["'\\]$/.test(spelled)) continue;
    for (const { name, quotes } of readingsOf(spelled)) {
      const real = stableRealPath(path.join(folder, name));
      // In `ls /work/app 2>&1` the space ends the path, even if there is a folder "app 2".
      const isCertain = !/(?<!\\) /.test(spelled) || /[/\\"']/.test(next);
      if (real !== undefined && (isCertain || isCopied(real))) return { name, quotes, end: start + length, real };
    }
  }
  return undefined;
}

/** The possible readings of a name: with shell syntax removed, literally, and URL-decoded. */
function readingsOf(spelled: string): Pick<Step, 'name' | 'quotes'>[] {
  let quotes = '';
  const name = spelled.replace(SHELL_SYNTAX, (_, apostrophe?: string, quote?: string, escaped?: string) => {
    quotes += quote ?? '';
    return apostrophe ? "'" : (escaped ?? '');
  });
  const literal = [...new Set([spelled, querystring.unescape(spelled)])].filter((other) => other !== name);
  return [{ name, quotes }, ...literal.map((other) => ({ name: other, quotes: '' }))];
}

function stableRealPath(file: string): string | undefined {
  if (PER_PROCESS.test(file) || !fs.existsSync(file)) return undefined;
  return unlessUnreadable(() => fs.realpathSync.native(file));
}
