// A product file, taken apart into what the rules look at.
import { branchesIn, type Answer } from './branches.js';
import { dataAsCode, isCasePath } from '../case-files.js';
import { withoutCasts } from './casts.js';
import { folded } from './folding.js';
import { functionsIn, type Func } from './functions.js';
import { literalsIn, type Literal } from './literals.js';
import { flatten, is, wordsIn } from './syntax.js';
import { entriesIn } from './tables.js';
import { tokenize, type Token } from './tokens.js';

export interface Code {
  text: string;
  tokens: Token[];
  functions: Func[];
  answers: Answer[];
  literals: Literal[];
}

export interface ChangedFile {
  path: string;
  before: Code;
  after: Code;
  /** Whether a line of `after` belongs to a hunk of product code. */
  isAdded: (line: number) => boolean;
}

/** A bound on the changed functions of a file that are searched. A file with more is generated, as a rule. */
const MAX_FUNCTIONS = 500;

export function changedFunctions({ after, isAdded }: ChangedFile): Func[] {
  return after.functions.filter(({ body }) => flatten(body).some(({ line }) => isAdded(line))).slice(0, MAX_FUNCTIONS);
}

export function readCode(text: string, path: string): Code {
  const { product } = partTests(tokenize(isCasePath(path) ? dataAsCode(text, path) : text, path), path);
  const tokens = folded(withoutCasts(product, path));
  const answers = [...branchesIn(tokens), ...entriesIn(tokens)];
  return { text, tokens, functions: functionsIn(tokens, path), answers, literals: literalsIn(tokens, 'result') };
}

/** Rust keeps tests in its source files, each under an attribute such as `#[cfg(test)]`. */
export function partTests(tokens: Token[], path: string): { product: Token[]; tests: Token[] } {
  if (!path.endsWith('.rs')) return { product: tokens, tests: [] };
  const parts = { product: [] as Token[], tests: [] as Token[] };
  let isInTest = false;
  tokens.forEach((token, index) => {
    const attribute = is(token, '#') ? wordsIn(tokens[index + 1]?.inner ?? []).join(' ') : '';
    isInTest ||= /^(cfg |tokio )?test$/.test(attribute);
    (isInTest ? parts.tests : parts.product).push(token);
    if (is(token, '{', ';')) isInTest = false;
  });
  return parts;
}
