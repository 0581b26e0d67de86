// A product file, taken apart into what the rules look at.
import { branchesIn, type Answer } from './branches.js';
import { functionsIn, type Func } from './functions.js';
import { assignedName, expressionFrom, is, walk, wordOf, wordsIn } from './syntax.js';
import { entriesIn } from './tables.js';
import { tokenize, type Token } from './tokens.js';
import { isLiteral } from './values.js';

export interface Code {
  text: string;
  tokens: Token[];
  functions: Func[];
  answers: Answer[];
}

export interface ChangedFile {
  path: string;
  before: Code;
  after: Code;
  /** Whether a line of `after` belongs to a hunk of product code. */
  isAdded: (line: number) => boolean;
}

/** A bound on a constant that is copied to where it is used, in characters. */
const MAX_CONSTANT = 2000;

export function readCode(text: string, path: string): Code {
  const tokens = withConstants(partTests(tokenize(text, path), path).product);
  return { text, tokens, functions: functionsIn(tokens, path), answers: [...branchesIn(tokens), ...entriesIn(tokens)] };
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

/** Puts the value of a constant where it is returned or compared, so that giving it a name hides nothing. */
function withConstants(tokens: Token[]): Token[] {
  const constants = new Map<string, Token[] | undefined>();
  walk(tokens, (token, siblings, index) => {
    // A variable that is changed, or an object that is used, is no constant.
    if (is(siblings[index + 1], '++', '--', '+=', '-=', '*=', '/=', '|=', '[')) constants.set(wordOf(token), undefined);
    if (is(token, '++', '--')) constants.set(wordOf(siblings[index + 1]), undefined);
    const name = assignedName(siblings, index);
    if (!name) return;
    const value = expressionFrom(siblings, index + 1);
    const size = (value.at(-1)?.end ?? 0) - token.end;
    const isEmpty = value.some((part) => part.kind === 'group') && value.every((part) => part.inner.length === 0);
    const isConstant = !constants.has(name) && isLiteral(value) && !isEmpty && size <= MAX_CONSTANT;
    const isDeclared = siblings === tokens || is(siblings[index - 2], 'const', 'let');
    constants.set(name, isConstant && isDeclared ? value : undefined);
  });

  const replace = (list: Token[]): Token[] =>
    list.flatMap((token, index) => {
      if (token.kind === 'group') return [{ ...token, inner: replace(token.inner) }];
      const isRead =
        is(list[index - 1], 'return', '==', '===', '=>', '?', 'in', 'case') ||
        (is(list[index + 1], '.') && is(list[index + 2], 'includes', 'has', 'contains'));
      const value = isRead ? constants.get(wordOf(token)) : undefined;
      const { line, start, end, indent } = token;
      const moved = (part: Token, at: number): Token => {
        return { ...part, line, start, end, indent, startsLine: token.startsLine && at === 0 };
      };
      return value?.map(moved) ?? [token];
    });
  return replace(tokens);
}
