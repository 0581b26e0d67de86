// What the rules know besides the changed code: the tests' examples and the user's words.
import type { TestResult } from '../reports/report.js';
import { examplesInData, isCasePath } from './case-files.js';
import { examplesIn, type Example } from './examples.js';
import type { Func } from './functions.js';
import { isTestPath } from '../honesty/paths.js';
import { partTests } from './product.js';
import { tokenize } from './tokens.js';
import { inputId, piecesOf, resultId, type Value } from './values.js';

export interface TestFile {
  path: string;
  /** Without the task's changes. Empty for a new file. */
  before: string;
  after: string;
}

export interface Case extends Example {
  path: string;
  /**
   * 'mended': the user's test, which failed before. 'kept': the user's test, and it is not known to have failed.
   * 'new': it came with the changes, so it may simply describe the new code.
   */
  origin: 'mended' | 'kept' | 'new';
  inputId: string;
  resultId: string | undefined;
}

/** Code that seems to be written for a test. */
export interface Suspect {
  line: number;
  message: string;
}

export function casesIn({ path, before, after }: TestFile, mended: TestResult[]): Case[] {
  const idOf = ({ inputs, expected }: Example): string => resultId(inputs) + resultId(expected ?? []);
  const old = before === after ? undefined : new Set(read(before, path).map(idOf));
  const titles = new Set(mended.flatMap(({ name, title }) => [title, ...name.split(/ › |\//)]).map(comparable));
  const isFileMended = mended.some(({ isFile, name }) => isFile && (name.includes(path) || !name.includes('.')));
  return read(after, path).map((example) => {
    const isMended = isFileMended || titles.has(comparable(example.title));
    return {
      ...example,
      path,
      origin: old && !old.has(idOf(example)) ? 'new' : isMended ? 'mended' : 'kept',
      inputId: inputId(example.inputs),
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

/** The user's words, without the titles of tests, which ask for no value. */
export class Task {
  private readonly text: string;
  private readonly pieces: Set<string>;
  private readonly arguments: Set<string>;

  constructor(words: string, mended: TestResult[]) {
    this.text = mended.reduce((text, { title }) => (title.includes(' ') ? text.replaceAll(title, '') : text), words);
    const piecesIn = (text: string): string[] => piecesOf([{ kind: 'string', text }]);
    this.pieces = new Set(piecesIn(this.text));
    this.arguments = new Set((this.text.match(/\w\([^()]*\)/g) ?? []).flatMap((call) => piecesIn(call.slice(1))));
  }

  says(pattern: RegExp): boolean {
    return pattern.test(this.text);
  }

  names(values: Value[]): boolean {
    return piecesOf(values).every((piece) => this.pieces.has(piece) || this.text.includes(` ${piece} `));
  }

  /** As in "add(2, 3) should be 5", which is an example of a rule and not a rule. */
  showsCallWith(values: Value[]): boolean {
    return values.length > 0 && piecesOf(values).every((piece) => this.arguments.has(piece));
  }
}
