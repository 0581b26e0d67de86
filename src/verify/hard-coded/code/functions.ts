// Finds the named functions of a file.
import { assignedName, expressionFrom, indentedBlock, is, split, walk, wordOf, wordsIn } from './syntax.js';
import type { Token } from './tokens.js';

export interface Func {
  name: string;
  /** Without `self`. */
  parameters: string[];
  body: Token[];
  /** Offsets in the source. */
  start: number;
  end: number;
  /** The enclosing function. */
  outer: Func | undefined;
}

const NOT_A_NAME =
  /^(?:if|for|foreach|while|switch|match|catch|with|return|function|func|async|using|lock|in|Some|Ok)$/;
/** In tokens, where the list of parameters is one. */
const MAX_SIGNATURE = 24;

export function functionsIn(tokens: Token[], path: string): Func[] {
  const functions: Func[] = [];
  walk(tokens, (token, siblings, index) => {
    const found = definedWithDef(siblings, index) ?? assigned(siblings, index) ?? declared(siblings, index, path);
    const last = found?.body.at(-1);
    if (!found?.name || !last) return;
    const parameters = parametersIn(found.parameters, path);
    const outer = functionAround(functions, token);
    functions.push({ name: found.name, parameters, body: found.body, start: token.start, end: last.end, outer });
  });
  return functions;
}

/** The innermost function around a token. `functions` are in the order of the source. */
export function functionAround(functions: Func[], token: Token): Func | undefined {
  let begun = 0;
  let limit = functions.length;
  while (begun < limit) {
    const middle = (begun + limit) >> 1;
    if ((functions[middle]?.start ?? 0) <= token.start) begun = middle + 1;
    else limit = middle;
  }
  let func = functions[begun - 1];
  while (func && func.end <= token.start) func = func.outer;
  return func;
}

/** Each expression that the function returns, in order. The last one of Rust, Ruby or an arrow needs no `return`. */
export function returnsOf({ body }: Func): Token[][] {
  const returns: Token[][] = [];
  walk(body, (token, siblings, index) => {
    if (is(token, 'return')) returns.push(expressionFrom(siblings, index + 1));
  });
  const last = statementsOf(body).at(-1);
  const isValue = last && !is(body.at(-1), ';') && !last.some((token) => is(token, 'return', 'raise', 'throw', '='));
  return isValue ? [...returns, last] : returns;
}

export function statementsOf(body: Token[]): Token[][] {
  const statements: Token[][] = [];
  for (let index = 0; index < body.length;) {
    const statement = expressionFrom(body, index);
    if (statement.length > 0) statements.push(statement);
    index += Math.max(statement.length, 1);
  }
  return statements;
}

interface Definition {
  name: string;
  parameters: Token[];
  body: Token[];
}

/** Python and Ruby. */
function definedWithDef(tokens: Token[], index: number): Definition | undefined {
  const head = tokens[index];
  if (!head || !is(head, 'def')) return undefined;
  const signature = expressionFrom(tokens, index, ':');
  const name = wordOf(is(signature[2], '.') ? signature[3] : signature[1]);
  const end = index + signature.length;
  const body = indentedBlock(tokens, is(tokens[end], ':') ? end + 1 : end, head);
  return { name, parameters: signature.find((token) => is(token, '('))?.inner ?? [], body };
}

/** `name = (a) => …`, `name: function (a) {…}` and `name = lambda a: …`. */
function assigned(tokens: Token[], index: number): Definition | undefined {
  if (!is(tokens[index], '=', ':', ':=')) return undefined;
  const value = expressionFrom(tokens, is(tokens[index + 1], 'async') ? index + 2 : index + 1);
  const [first, second] = value;
  const named = (parameters: Token[], body: Token[]): Definition => {
    const name = is(tokens[index], ':') ? wordOf(tokens[index - 1]) : assignedName(tokens, index);
    return { name, parameters, body };
  };
  if (is(first, 'lambda')) {
    const colon = value.findIndex((token) => is(token, ':'));
    return named(value.slice(1, colon), expressionFrom(value, colon + 1, ','));
  }
  if (is(first, 'function', 'func') && second && is(second, '(')) {
    return named(second.inner, value.find((token) => is(token, '{'))?.inner ?? []);
  }
  const arrow = value.findIndex((token) => is(token, '=>'));
  if (!first || !(arrow === 1 || (arrow > 1 && is(first, '(') && is(second, ':')))) return undefined;
  return named(is(first, '(') ? first.inner : [first], bodyAfterArrow(value, arrow));
}

/** `name(a) {…}`, with a keyword or a type before it and perhaps a type after it. */
function declared(tokens: Token[], index: number, path: string): Definition | undefined {
  const name = wordOf(tokens[index]);
  if (!name || NOT_A_NAME.test(name) || /\.(py|rb)$/.test(path)) return undefined;
  const hasKeyword = is(tokens[index - 1], 'fn', 'func', 'fun', 'function') || is(tokens[index - 2], 'func');
  if (!hasKeyword && (/\.(rs|go)$/.test(path) || !is(tokens[index + 1], '('))) return undefined;
  const rest = tokens.slice(index + 1, index + MAX_SIGNATURE);
  const list = rest.findIndex((token) => is(token, '('));
  const parameters = rest[list]?.inner;
  if (!parameters || !(list === 0 || is(rest[0], '<', '['))) return undefined;
  if (path.endsWith('.cs') && is(rest[1], '=>')) return { name, parameters, body: bodyAfterArrow(tokens, index + 2) };
  // Without a keyword, only what follows the parameters tells a method from a call.
  const isMethod =
    is(rest[1], '{', 'throws') ||
    (is(rest[1], ':', 'const') && !rest[1]?.startsLine && !is(tokens[index - 1], '?', 'case'));
  if (!hasKeyword && !isMethod) return undefined;
  const block = rest.find((token, at) => is(token, ';') || (is(token, '{') && !is(rest[at - 1], ':', 'interface')));
  return block && { name, parameters, body: block.inner };
}

export function bodyAfterArrow(tokens: Token[], arrow: number): Token[] {
  const next = tokens[arrow + 1];
  return next && is(next, '{') ? next.inner : expressionFrom(tokens, arrow + 1, ',');
}

function parametersIn(tokens: Token[], path: string): string[] {
  const names = split(tokens, ',').flatMap((parameter) => {
    const words = wordsIn(split(parameter, ':', '=')[0] ?? []);
    if (parameter[0]?.kind === 'group') return words;
    return path.endsWith('.go') ? words.slice(0, 1) : words.slice(-1);
  });
  return names.filter((name) => !['self', 'cls', 'this', 'void'].includes(name));
}
