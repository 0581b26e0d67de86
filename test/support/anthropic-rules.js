// The rules of Anthropic's Messages API for caching and for thinking, as its documentation gives them.
import { createHash } from 'node:crypto';

const MAX_BREAKPOINTS = 4;
const LOOKBACK_BLOCKS = 20;
const MIN_CACHED_TOKENS = 1024;

/** Wraps a script, so that its server refuses what Anthropic's would, signs thinking, and counts cached tokens. */
export function withAnthropicRules(replyTo) {
  const cache = new Set();
  return async (request, turn) => {
    const prefixes = prefixesOf(request);
    const message = faultIn(prefixes);
    if (message) return { status: 400, message };

    const breakpoints = prefixes.filter(({ block }) => block.cache_control);
    const reachable = breakpoints.flatMap(({ index }) =>
      prefixes.slice(Math.max(0, index - LOOKBACK_BLOCKS + 1), index + 1),
    );
    const cached = Math.max(0, ...reachable.filter(({ hash }) => cache.has(hash)).map(({ tokens }) => tokens));
    const written = breakpoints.filter(({ tokens }) => tokens >= MIN_CACHED_TOKENS);
    for (const { hash } of written) cache.add(hash);
    const cacheWritten = Math.max(0, (written.at(-1)?.tokens ?? 0) - cached);
    const { tokens: input, hash: signature } = prefixes.at(-1);
    return { usage: { input, output: 20, cached, cacheWritten }, signature, ...(await replyTo(request, turn)) };
  };
}

/** Each block, in the order of the cache, with a hash and a count of all up to its end. */
function prefixesOf({ tools = [], system = [], ownMessages, thinking }) {
  const blocks = [...tools, ...system, ...ownMessages.flatMap(({ content }) => content)];
  let last = { hash: '', tokens: 0 };
  return blocks.map((block, index) => {
    // A change of the thinking settings loses the cache of the messages.
    const settings = index === tools.length + system.length ? thinking : undefined;
    const text = JSON.stringify({ ...block, cache_control: undefined, settings });
    const before = last.hash;
    last = {
      hash: createHash('sha256')
        .update(before + text)
        .digest('hex'),
      tokens: last.tokens + Math.ceil(text.length / 4),
    };
    return { block, index, before, ...last };
  });
}

function faultIn(prefixes) {
  if (prefixes.filter(({ block }) => block.cache_control).length > MAX_BREAKPOINTS)
    return 'A maximum of 4 blocks with cache_control may be provided.';
  if (prefixes.some(({ block }) => block.type === 'text' && block.text.trim() === ''))
    return 'messages: text content blocks must contain non-whitespace text';
  const isForged = ({ block, before }) => block.type === 'thinking' && block.signature !== before;
  return prefixes.some(isForged) ? 'messages.1.content.0: Invalid `signature` in `thinking` block' : undefined;
}
