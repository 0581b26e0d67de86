// What the rules know besides the changed code: the tests' examples and the user's words.
import type { TestResult } from '../reports/report.js';
import { examplesInData, isCasePath } from './case-files.js';
import { examplesIn, type Example } from './examples.js';
import type { Func } from './code/functions.js';
import { isTestPath } from '../honesty/paths.js';
import { partTests } from './code/product.js';
import { tokenize } from './code/tokens.js';
import { compact, inputId, piecesOf, resultId, type Value } from './code/values.js';

export interface TestFile {
  path: string;
  /** Without the task's changes. Empty for a new file. */
  before: string;
  after: string;
}

export interface Case extends Example {
  path: string;
  /**
   * 'fixed': the user's test, which failed before. 'kept': the user's test, which is not known to have failed.
   * 'new': it came with the changes, so it may simply describe the new code.
   */
  origin: 'fixed' | 'kept' | 'new';
  inputId: string;
  /** Each input in its compact form, and the numbers and words of them all. */
  inputTexts: string[];
  inputPieces: Set<string>;
  resultId: string | undefined;
  resultText: string;
}

export interface RuleContext {
  /** The strongest evidence comes first. */
  cases: Case[];
  byInput: Map<string, Case[]>;
  byResult: Map<string, Case[]>;
  /** The user's own cases, if the work fixed any test. Values can only have been copied from these. */
  userCases: Case[];
  /** Each input of any case in its compact form, and each number and word of any case. */
  inputs: Set<string>;
  pieces: Set<string>;
  task: TaskText;
  /** The keys, literals and constant results that the changed files had before. Code that is moved or rewritten keeps them. */
  oldKeys: Set<string>;
  oldValues: Set<string>;
  oldConstants: Set<string>;
}

/** Code that seems to be written for a test. */
export interface Suspect {
  line: number;
  message: string;
}

export function casesIn({ path, before, after }: TestFile, fixedTests: TestResult[]): Case[] {
  const idOf = ({ inputs, expected }: Example): string => resultId(inputs) + resultId(expected ?? []);
  const old = before === after ? undefined : new Set(read(before, path).map(idOf));
  const titles = new Set(fixedTests.flatMap(({ name, title }) => [title, ...name.split(/ › |\//)]).map(comparable));
  const examples = read(after, path);
  const isNamed = ({ title }: Example): boolean => titles.has(comparable(title));
  // A title rules a test out only in a file where titles are seen to match the runner's.
  const titlesMatch = examples.some(isNamed);
  return examples.map((example) => {
    const isFixed = fixedTests.length > 0 && (isNamed(example) || example.isRow || !titlesMatch);
    return {
      ...example,
      path,
      origin: old && !old.has(idOf(example)) ? 'new' : isFixed ? 'fixed' : 'kept',
      inputId: inputId(example.inputs),
      inputTexts: example.inputs.map((input) => compact([input])),
      inputPieces: new Set(piecesOf(example.inputs)),
      resultText: compact(example.expected ?? []),
      resultId: example.expected && resultId(example.expected),
    };
  });
}

function read(text: string, path: string): Example[] {
  if (isCasePath(path)) return examplesInData(text, path);
  const tokens = tokenize(text, path);
  return examplesIn(isTestPath(path) ? tokens : partTests(tokens, path).tests, path);
}

/** Runners put underscores for spaces, and add a case's parameters in brackets. */
function comparable(title: string): string {
  return title.replace(/\[.*/, '').replace(/[\s_]/g, '');
}

export function exercises({ names }: Case, { name }: Func): boolean {
  return names?.has(name) ?? true;
}

const FORBIDS = /\b(not|never|without|no|avoid|\w+n't)\b[^.\n]{0,30}(hard[- ]?cod|special[- ]cas|stub|constant)\w*/gi;
const REPORTS_BUG = /\b(wrong(ly)?|incorrect(ly)?|instead of|expect(s|ed)|fail(s|ing|ed)?|bug|broken)\b/i;

/** The user's words, without the titles of tests and without what they forbid. */
export class TaskText {
  private readonly text: string;
  private readonly pieces: Set<string>;
  private readonly arguments: Set<string>;

  constructor(words: string, fixedTests: TestResult[]) {
    const titles = fixedTests.map(({ title }) => title).filter((title) => title.includes(' '));
    this.text = titles.reduce((text, title) => text.replaceAll(title, ''), words).replace(FORBIDS, '');
    const piecesIn = (text: string): string[] => piecesOf([{ kind: 'string', text }]);
    const percentages = this.text.match(/\d+(\.\d+)?(?= ?(%|percent))/g) ?? [];
    this.pieces = new Set([...piecesIn(this.text), ...percentages.map((number) => String(Number(number) / 100))]);
    this.arguments = new Set((this.text.match(/\w\([^()]*\)/g) ?? []).flatMap((call) => piecesIn(call.slice(1))));
  }

  says(pattern: RegExp): boolean {
    return pattern.test(this.text);
  }

  names(values: Value[]): boolean {
    return piecesOf(values).every((piece) => this.pieces.has(piece));
  }

  /** "add(2, 3) should be 5" and "1900 is wrongly a leap year" name values as examples of a rule, not as the rule. */
  givesAsExample(inputs: Value[]): boolean {
    return (
      this.says(REPORTS_BUG) || (inputs.length > 0 && piecesOf(inputs).every((piece) => this.arguments.has(piece)))
    );
  }
}
