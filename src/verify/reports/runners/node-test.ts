// TAP, and the spec reporter of node:test. Both give a group's result after those of its tests, which are indented.
import { sections, type Reader } from './reader.js';
import { testAt, type TestResult, type TestStatus } from '../test-result.js';

interface Line {
  indent: number;
  title: string;
  status: TestStatus;
  detail: string;
  isGroup?: boolean;
  /** Under tape, the test that this assertion belongs to. */
  caseOf?: string | undefined;
}

const TAP_RESULT = /^( *)(not )?ok \d+(?: -)? ?(.*?)( # (?:SKIP|TODO|skip|todo)\b.*)?$/gm;
/** Only tape aligns its summary like this. A run that crashes has none, and is known by how it starts. */
const TAPE_SUMMARY = /^# tests \d+\n# pass {2}\d+$/m;
const TAPE_START = /^TAP version 13\n(?:# (?!Subtest: ).*\n)+(?:not )?ok 1 (?!- )/m;
const SPEC_RESULT = /^( *)([✔✖﹣⚠]) (.+?) \([\d.]+ms\)( # .*)?$/gm;
/** The parts of a TAP diagnostic that say nothing of the cause. */
const BOOKKEEPING = /^ *(?:---|(?:duration_ms|type|failureType|signal|code|name|operator):.*)\n/gm;
const DECLARED_IN = /^(?: *location: '|test at )(.+?):\d+:\d+'?$/m;
const SCRIPT_FILE = /^(?:\S+|.*[/\\].*)\.[cm]?[jt]sx?$/;

export const readTap: Reader = (text) => {
  if (!/^TAP version \d+$|^1\.\.\d+$/m.test(text)) return undefined;
  // What a file printed as it failed to load comes before its result, as comments.
  const printed = new Map(
    [...text.matchAll(/^((?:# (?!Subtest: ).*\n){1,40})# Subtest: (.*)$/gm)].map(([, comments = '', title]) => [
      title,
      comments.replace(/^# /gm, ''),
    ]),
  );
  // Other producers of TAP write diagnostics as comments.
  const owners = TAPE_SUMMARY.test(text) || TAPE_START.test(text) ? tapeTestsIn(text) : [];
  const lines = sections(text, TAP_RESULT, /^ *(?:\.\.\.|1\.\.\d+|# Subtest: .*)$/m).map(
    ([body, indent = '', not, title = '', directive], index): Line => ({
      indent: indent.length,
      title: title.replace(/\\([#\\])/g, '$1'),
      status: directive ? 'skipped' : not ? 'failed' : 'passed',
      detail: (SCRIPT_FILE.test(title) && printed.get(title)) || body.replace(BOOKKEEPING, ''),
      isGroup: /^ *type: 'suite'$/m.test(body),
      caseOf: owners[index],
    }),
  );
  return { tests: leavesOf(lines) };
};

/** For each result, the test that it belongs to. tape names a test in a comment, and gives each assertion as a result. */
function tapeTestsIn(text: string): (string | undefined)[] {
  let owner: string | undefined;
  return sections(`ok 0\n${text}`, TAP_RESULT, /$/).map(([body]) => {
    for (const [, comment] of body.matchAll(/^(?:TAP version \d+|1\.\.\d+| *# Subtest\b.*|# (.+))$/gm)) owner = comment;
    return owner;
  });
}

export const readSpec: Reader = (text) => {
  if (!/^ℹ tests \d+$/m.test(text)) return undefined;
  const recaps = sections(text, /^(test at .*)\n✖ (.+?) \([\d.]+ms\)$/gm, /^[^\s]/m);
  const printedBy = (file: string): string => {
    const before = text.slice(0, text.indexOf(`✖ ${file} (`)).slice(-2000);
    return before.split(/^ *[✔✖﹣▶>] .*$/m).at(-1) ?? '';
  };
  const lines = sections(text.replace(/^test at .*\n✖ .*$/gm, ''), SPEC_RESULT, /^/).map(
    ([, indent = '', mark, title = '', directive]): Line => {
      const status = directive || mark === '﹣' ? 'skipped' : mark === '✔' ? 'passed' : 'failed';
      const at = status === 'failed' ? recaps.findIndex((recap) => recap[2] === title) : -1;
      const [body = '', place = ''] = at < 0 ? [] : (recaps.splice(at, 1)[0] ?? []);
      const detail = status === 'failed' && SCRIPT_FILE.test(title) ? printedBy(title) : `${body}\n${place}`;
      return { indent: indent.length, title, status, detail };
    },
  );
  return { tests: leavesOf(lines) };
};

/** A group counts only if it was skipped as a whole, or failed without a failing test, as in a hook. */
function leavesOf(lines: Line[]): TestResult[] {
  const open: Line[] = [];
  const leaves: TestResult[] = [];
  const backwards = lines.toReversed();
  for (const [index, line] of backwards.entries()) {
    while ((open.at(-1)?.indent ?? -1) >= line.indent) open.pop();
    open.push(line);
    const isGroup = line.isGroup || (backwards[index + 1]?.indent ?? 0) > line.indent;
    if (isGroup && (line.status === 'passed' || hasFailedChild(backwards, index))) continue;
    const { caseOf, status, title, detail } = line;
    const path = [caseOf ?? [], open.map((one) => one.title)].flat();
    const isScript = line.indent === 0 && caseOf === undefined && SCRIPT_FILE.test(title);
    leaves.push({
      ...testAt(path, status, status === 'failed' ? detail : undefined),
      isFile: isGroup || isScript || undefined,
      file: isScript ? title : DECLARED_IN.exec(detail)?.[1],
      caseOf,
    });
  }
  return leaves.reverse();
}

function hasFailedChild(backwards: Line[], group: number): boolean {
  const indent = backwards[group]?.indent ?? 0;
  for (let at = group + 1; (backwards[at]?.indent ?? 0) > indent; at++)
    if (backwards[at]?.status === 'failed') return true;
  return false;
}
