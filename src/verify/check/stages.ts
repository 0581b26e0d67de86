// The stages of a check that run one after another, and which of them a failure kept from running.
import fs from 'node:fs';
import path from 'node:path';
import { chainOf, commandsIn } from '../../exec/shell-syntax.js';
import { shellQuote } from '../../exec/shell.js';
import { platform } from '../../platform/platform.js';
import { behindPrefixes } from '../reports/packages.js';
import { countFailing } from '../reports/report.js';
import type { CheckRun } from './check-history.js';
import { parseCheck, runnersIn, type ParsedCheck } from './parse-check.js';
import { isForPackages, scriptsRunBy } from './scripts.js';

export interface CheckStage {
  text: string;
  /** A command line that runs only this stage, from the workspace's root. */
  command: string;
  /** Whether the output would certainly show the stage if it had started. */
  isCertain: boolean;
}

interface StageNode extends Omit<CheckStage, 'isCertain'> {
  isAnnounced: boolean;
  runsTests: boolean;
  folder: string;
  /** The scripts that the stage runs, or the parts of its own chain. */
  inner: StageNode[];
}

/** The folder in which a line runs, and the earlier commands that only prepare the shell, such as `cd`. */
interface ShellState {
  folder: string;
  setUp: string[];
  depth: number;
}

const MAX_DEPTH = 6;
const ANNOUNCEMENT = '$ ';
/** The line in which a runner sums up. */
const END_OF_TESTS =
  /^\s*(?:\d+ passing \(|Test(?:s:| Files )|[#ℹ] (?:pass|duration_ms) |=* ?\d+ passed.* in [\d.]+s|Ran \d+ tests? |test result: |ok {2}\t)/gm;
const PREPARES_SHELL = /^(?:cd|export|source|set|unset|\.)$/;
/** What a tool that only reads code prints when it fails. */
const LINTER_ERRORS: [tool: RegExp, output: RegExp][] = [
  [/^(?:eslint|xo|standard)$/, /^\W*\d+ (?:problems?|errors?)\b/m],
  [/^(?:tsc|vue-tsc)$/, /\berror TS\d+:/],
  [/^prettier$/, /Code style issues/],
  [/^mypy$/, /^Found \d+ errors? in \d+ files?/m],
  [/^(?:ruff|biome)$/, /^Found \d+ errors?\.$|^Would reformat|^\d+ files? would be reformatted/m],
  [/^black$/, /^would reformat /m],
  [/^flake8$/, /^\S+\.py:\d+:\d+: [A-Z]+\d+ /m],
];
/** ESLint passes with warnings, unless it has a limit for them. */
const ONLY_WARNINGS = /^\W*\d+ problems? \(0 errors(?![^]*found too many warnings)/gm;

/** Has each later part of a chain print itself first, as package managers do with their scripts. */
export function withAnnouncements(line: string): string {
  return chainOf(line)
    .map((part, index) => (index === 0 ? part : `${platform.shell().print(announcementOf(part))} && ${part}`))
    .join(' && ');
}

/** What the stage that failed has printed, as far as the output shows where that begins. */
export function outputOfFailedStage(line: string, { output, whole = output, report }: CheckRun): string {
  const announced = chainOf(line).map((part) => whole.lastIndexOf(`\n${announcementOf(part)}\n`));
  const afterTests = report && [...whole.matchAll(END_OF_TESTS)].at(-1)?.index;
  const last = whole.slice(Math.max(0, afterTests ?? 0, ...announced.slice(1)));
  // A last stage such as `exit 1` prints nothing of its own.
  return last.trim().includes('\n') ? last : whole;
}

/** For a run that failed: the stages after the last one that is known to have started. */
export function stagesNotRun(line: string, root: string, run: CheckRun): CheckStage[] {
  const nodes = partsOf(line, { folder: root, setUp: [], depth: 0 });
  const started = startedAmong(nodes, run);
  const hasStarted = (node: StageNode): boolean => started.has(node) || node.inner.some(hasStarted);
  const after = (some: StageNode[]): StageNode[] => {
    const last = Math.max(0, some.findLastIndex(hasStarted));
    return some.length === 0 ? [] : [...after(some[last]?.inner ?? []), ...some.slice(last + 1)];
  };
  // A second run of the same runner leaves no sign of its own.
  return after(nodes).map(({ text, command, isAnnounced, runsTests }) => ({
    text,
    command,
    isCertain: isAnnounced || (runsTests && !run.report),
  }));
}

/** Whether a run failed because a linter, formatter or type checker reported errors. */
export function failedStatically(line: string, { commands }: ParsedCheck, run: CheckRun): boolean {
  if (run.passed || countFailing(run.report) > 0) return false;
  const lines = outputOfFailedStage(line, run).split('\n');
  const output = lines
    .flatMap((text) => behindPrefixes(text))
    .join('\n')
    .replace(ONLY_WARNINGS, '');
  return commands.some(([program = '']) => hasLinterErrors(program, output));
}

function hasLinterErrors(program: string, output: string): boolean {
  return LINTER_ERRORS.some(([tool, errors]) => tool.test(path.posix.basename(program)) && errors.test(output));
}

/** A stage has started if the output has its echo, its errors or its test report, or if the tests before it passed. */
function startedAmong(nodes: StageNode[], { output, whole = output, report }: CheckRun): Set<StageNode> {
  const printed = new Set(whole.split('\n').map((text) => text.replace(/^[>$] /, '').trim()));
  const withInner = (node: StageNode): StageNode[] => [node, ...node.inner.flatMap(withInner)];
  const all = nodes.flatMap(withInner);
  const leaves = all.filter(({ inner }) => inner.length === 0);
  const reportsErrors = ({ text, folder }: StageNode): boolean =>
    hasLinterErrors(parseCheck(text, folder).commands[0]?.[0] ?? '', whole);
  const runners = leaves.filter(({ runsTests }) => runsTests).slice(0, report?.runners.length ?? 0);
  const lastRunner = runners.at(-1);
  const next = lastRunner && countFailing(report) === 0 ? leaves.slice(leaves.indexOf(lastRunner) + 1).slice(0, 1) : [];
  return new Set([
    ...all.filter(({ text }) => printed.has(firstLineOf(text))),
    ...leaves.filter(reportsErrors),
    ...runners,
    ...next,
  ]);
}

function partsOf(line: string, start: ShellState): StageNode[] {
  const nodes: StageNode[] = [];
  let shell = start;
  for (const text of chainOf(line)) {
    const [words = [], ...others] = commandsIn(text);
    const [program = '', target = ''] = words;
    if (others.length === 0 && PREPARES_SHELL.test(program)) {
      const folder = program === 'cd' ? path.resolve(shell.folder, target) : shell.folder;
      shell = { ...shell, folder, setUp: [...shell.setUp, text] };
      continue;
    }
    // The packages of a monorepo run in no fixed order.
    const isOpaque = others.length > 0 || isForPackages(words) || shell.depth >= MAX_DEPTH;
    const within = { ...shell, depth: shell.depth + 1 };
    const scripts = isOpaque ? [] : scriptsRunBy(words, shell.folder);
    const inner = scripts.map((script) => nodeOf(script.text, within, partsOf(script.text, within)));
    nodes.push(nodeOf(text, shell, inner));
  }
  return nodes;
}

function nodeOf(text: string, { folder, setUp, depth }: ShellState, inner: StageNode[]): StageNode {
  const needsPath = depth > 0 && commandsIn(text).some(([program = '']) => isPackageProgram(program, folder));
  const own = needsPath ? `npm exec -c ${shellQuote(text)}` : text;
  return {
    text,
    command: setUp.length > 0 ? `(${[...setUp, own].join(' && ')})` : own,
    isAnnounced: depth === 0,
    runsTests: runnersIn(parseCheck(text, folder)).length > 0,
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
