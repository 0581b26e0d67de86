// Takes casts out of code, so that `"a" as Name<T>` and `cast(Name, "a")` read as the value alone.
import { is, split } from './syntax.js';
import type { Token } from './tokens.js';

const CASTS_WITH_AS = /\.(?:[cm]?tsx?|rs|kt|cs|swift|dart)$/;
/** In tokens. */
const MAX_TYPE = 40;

export function withoutCasts(tokens: Token[], path: string): Token[] {
  const kept: Token[] = [];
  let next = 0;
  tokens.forEach((token, index) => {
    if (index < next) return;
    const previous = kept.at(-1);
    const followsValue = previous !== undefined && previous.kind !== 'word' && previous.kind !== 'symbol';
    if (followsValue && is(token, 'as', 'satisfies') && CASTS_WITH_AS.test(path)) next = endOfType(tokens, index + 1);
    else if (is(previous, 'cast') && is(token, '(') && path.endsWith('.py')) {
      const [first, ...rest] = withoutCasts(split(token.inner, ',').at(-1) ?? [], path);
      const [callee] = kept.splice(is(kept.at(-2), '.') ? -3 : -1);
      if (first) kept.push({ ...first, startsLine: callee?.startsLine ?? false }, ...rest);
    } else kept.push(token.kind === 'group' ? { ...token, inner: withoutCasts(token.inner, path) } : token);
  });
  return kept;
}

/** Where a type such as `a.Name<T, U>[]` ends. */
function endOfType(tokens: Token[], start: number): number {
  let depth = 0;
  let end = start + 1;
  for (; end < tokens.length && end - start < MAX_TYPE; end++) {
    const token = tokens[end];
    const isAttached = token?.start === tokens[end - 1]?.end;
    if (isAttached && is(token, '<')) depth++;
    else if (depth > 0 && is(token, '>')) depth--;
    else if (depth === 0 && !(isAttached && (is(token, '.', '::', '[') || token?.kind === 'word'))) break;
  }
  return end;
}
