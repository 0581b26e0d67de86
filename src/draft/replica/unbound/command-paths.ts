// Finds the workspace's absolute path in a command line by following each path on disk, so that every spelling counts.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import querystring from 'node:querystring';
import { pathWithin } from '../../paths.js';
import { unlessUnreadable } from '../../walk.js';
import { NAME_CHARACTER, PATH_START } from './path-map.js';
import { isPlain, PLAIN_LINK, plainPathTo } from './plain-paths.js';

const isWindows = process.platform === 'win32';
const QUOTE = String.raw`\\"|["']`;
const SLASH = isWindows ? String.raw`[/\\]` : '/';
const HOME = String.raw`~|\$HOME|\$\{HOME\}|\$env:USERPROFILE`;
const START = new RegExp(
  `${PATH_START}(?:(${HOME})(?=(?:${QUOTE})?${SLASH})|${isWindows ? `([A-Z]:)(?=${SLASH})` : '(?=/)'})`,
  isWindows ? 'giu' : 'gu',
);
const SEPARATOR = new RegExp(`((?:${QUOTE})*)${SLASH}+`, 'y');
const UP_TO_SEPARATOR = isWindows ? /[^/\\\n]{1,300}/y : /[^/\n]{1,300}/y;
const CONTINUES_NAME = new RegExp(NAME_CHARACTER, 'u');
/** An apostrophe inside quotes, a quote, or an escaped character. */
const SHELL_SYNTAX = new RegExp(String.raw`('\\''|'"'"')|(${QUOTE})|${isWindows ? '`' : '\\\\'}(.)`, 'g');

/** These lead elsewhere for the command than for Tiller. */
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

/** A command line in which each absolute path that leads into `root` leads into its copy, `tree`. */
export function commandInCopy(command: string, root: string, tree: string): string {
  let mapped = '';
  let done = 0;
  for (const { 0: start, 1: home, 2: drive = '', index } of command.matchAll(START)) {
    if (index < done) continue;
    const found = follow(command, index + start.length, home ? os.homedir() : `${drive}${path.sep}`, { root, tree });
    if (!found) continue;
    mapped += command.slice(done, index) + found.text;
    done = found.end;
  }
  return mapped + command.slice(done);
}

/** What replaces a path up to the name with which it enters the root. Its quotes stay, so the rest of the line means the same. */
function follow(
  command: string,
  start: number,
  top: string,
  { root, tree }: { root: string; tree: string },
): { text: string; end: number } | undefined {
  const parent = plainPathTo(path.dirname(tree));
  let step: Step | undefined = { name: '', quotes: '', end: start, real: top };
  let quotes = '';
  for (;;) {
    const at: number = (SEPARATOR.lastIndex = step.end);
    const separator = SEPARATOR.exec(command);
    step = separator ? stepAt(command, at + separator[0].length, step.real, root) : undefined;
    if (!step) return undefined;
    const inside = pathWithin(root, step.real);
    if (inside === '' && step.name === path.basename(tree)) return { text: parent + quotes, end: at };
    quotes += `${separator?.[1] ?? ''}${step.quotes}`;
    if (inside === undefined) continue;
    const name = isPlain(path.basename(tree)) ? path.basename(tree) : PLAIN_LINK;
    return { text: [parent, name, inside].filter(Boolean).join('/') + quotes, end: step.end };
  }
}

/** The longest text at `start` that names something in `folder`. */
function stepAt(command: string, start: number, folder: string, root: string): Step | undefined {
  UP_TO_SEPARATOR.lastIndex = start;
  const [text = ''] = UP_TO_SEPARATOR.exec(command) ?? [];
  for (let length = text.length; length > 0; length--) {
    const spelled = text.slice(0, length);
    const next = command.charAt(start + length);
    if (CONTINUES_NAME.test(next) || /["'\\]$/.test(spelled)) continue;
    for (const { name, quotes } of readingsOf(spelled)) {
      const real = realPathOf(path.join(folder, name));
      // In `ls /work/app 2>&1` the space ends the path, even if there is a folder "app 2".
      const isCertain = !/(?<!\\) /.test(spelled) || /[/\\"']/.test(next);
      if (real !== undefined && (isCertain || pathWithin(root, real) !== undefined))
        return { name, quotes, end: start + length, real };
    }
  }
  return undefined;
}

/** As a shell reads it, as it stands inside quotes, and as a URL has it. */
function readingsOf(spelled: string): Pick<Step, 'name' | 'quotes'>[] {
  let quotes = '';
  const name = spelled.replace(SHELL_SYNTAX, (_, apostrophe?: string, quote?: string, escaped?: string) => {
    quotes += quote ?? '';
    return apostrophe ? "'" : (escaped ?? '');
  });
  const literal = [...new Set([spelled, querystring.unescape(spelled)])].filter((other) => other !== name);
  return [{ name, quotes }, ...literal.map((other) => ({ name: other, quotes: '' }))];
}

function realPathOf(file: string): string | undefined {
  if (PER_PROCESS.test(file) || !fs.existsSync(file)) return undefined;
  return unlessUnreadable(() => fs.realpathSync.native(file));
}
