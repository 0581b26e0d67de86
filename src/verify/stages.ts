// The stages of a check that run one after another, and which of them a failure kept from running.
import fs from 'node:fs';
import path from 'node:path';
import { chainOf, commandsIn } from '../exec/shell-syntax.js';
import { quoted } from '../exec/shell.js';
import { anatomyOf, runsKnownTests } from './anatomy.js';
import type { CheckRun } from './check-history.js';
import { isForPackages, scriptsRunBy } from './scripts.js';

export interface Stage {
  text: string;
  /** A command line that runs it alone, from the workspace's root. */
  command: string;
  /** Whether a run would have shown it, had it started. */
  isSeen: boolean;
}

interface Node extends Stage {
  folder: string;
  /** The scripts that it runs, or the parts of its own chain. */
  inner: Node[];
}

/** Where a line runs, after which commands that only prepare the shell. */
interface Place {
  folder: string;
  setUp: string[];
  depth: number;
}

const MAX_DEPTH = 6;
const ANNOUNCEMENT = '$ ';
const PREPARES_SHELL = /^(?:cd|export|source|set|unset|\.)$/;
/** What a tool that only reads code prints when it fails. */
const COMPLAINTS: [tool: RegExp, output: RegExp][] = [
  [/^(?:eslint|xo|standard)$/, /^\W*\d+ (?:problems?|errors?)\b/m],
  [/^(?:tsc|vue-tsc)$/, /\berror TS\d+:/],
  [/^prettier$/, /Code style issues/],
  [/^mypy$/, /^Found \d+ errors? in \d+ files?/m],
  [/^ruff$/, /^Found \d+ errors?\.$|^Would reformat/m],
];

/** Has each later part of a bash chain print itself first, as package managers do with their scripts. */
export function withAnnouncements(line: string): string {
  return chainOf(line)
    .map((part, index) => (index === 0 ? part : `printf '\\n%s\\n' ${quoted(announcementOf(part))} && ${part}`))
    .join(' && ');
}

/** What the last part of the chain that started has printed, from its announcement on. After a silent part such as `exit 1`, that is all the output. */
export function outputOfLastPart(line: string, output: string): string {
  const starts = chainOf(line).map((part) => output.lastIndexOf(`\n${announcementOf(part)}\n`));
  const last = output.slice(Math.max(0, ...starts.slice(1)));
  return last.trim().includes('\n') ? last : output;
}

/** For a run that failed: the stages after the last one that is known to have started. */
export function stagesNotRun(line: string, root: string, run: CheckRun): Stage[] {
  const output = run.whole ?? run.output;
  const printed = new Set(output.split('\n').map((text) => text.replace(/^[>$] /, '').trim()));
  const hasStarted = ({ text, folder, inner }: Node): boolean => {
    if (printed.has(firstLineOf(text))) return true;
    if (inner.length > 0) return inner.some(hasStarted);
    const anatomy = anatomyOf(text, folder);
    if (runsKnownTests(anatomy)) return run.report !== undefined;
    const tool = path.posix.basename(anatomy.commands[0]?.[0] ?? '');
    return COMPLAINTS.some(([name, complaint]) => name.test(tool) && complaint.test(output));
  };
  const after = (nodes: Node[]): Stage[] => {
    const last = Math.max(0, nodes.findLastIndex(hasStarted));
    return nodes.length === 0 ? [] : [...after(nodes[last]?.inner ?? []), ...nodes.slice(last + 1)];
  };
  return after(partsOf(line, { folder: root, setUp: [], depth: 0 }));
}

function partsOf(line: string, start: Place): Node[] {
  const nodes: Node[] = [];
  let place = start;
  for (const text of chainOf(line)) {
    const [words = [], ...others] = commandsIn(text);
    const [program = '', target = ''] = words;
    if (others.length === 0 && PREPARES_SHELL.test(program)) {
      const folder = program === 'cd' ? path.resolve(place.folder, target) : place.folder;
      place = { ...place, folder, setUp: [...place.setUp, text] };
      continue;
    }
    // The packages of a monorepo run in no fixed order.
    const isOpaque = others.length > 0 || isForPackages(words) || place.depth >= MAX_DEPTH;
    const within = { ...place, depth: place.depth + 1 };
    const scripts = isOpaque ? [] : scriptsRunBy(words, place.folder);
    const inner = scripts.map((script) => nodeOf(script.text, within, partsOf(script.text, within)));
    nodes.push(nodeOf(text, place, inner));
  }
  return nodes;
}

function nodeOf(text: string, { folder, setUp, depth }: Place, inner: Node[]): Node {
  const needsPath = depth > 0 && commandsIn(text).some(([program = '']) => isPackageProgram(program, folder));
  const own = needsPath ? `npm exec -c ${quoted(text)}` : text;
  return {
    text,
    command: setUp.length > 0 ? `(${[...setUp, own].join(' && ')})` : own,
    isSeen: depth === 0 || runsKnownTests(anatomyOf(text, folder)),
    folder,
    inner,
  };
}

function isPackageProgram(program: string, folder: string): boolean {
  if (/^[\w.-]+$/.test(program) && fs.existsSync(path.join(folder, 'node_modules', '.bin', program))) return true;
  return path.dirname(folder) !== folder && isPackageProgram(program, path.dirname(folder));
}

function announcementOf(part: string): string {
  return ANNOUNCEMENT + firstLineOf(part);
}

function firstLineOf(text: string): string {
  return text.replace(/\n[^]*/, '').trim();
}
