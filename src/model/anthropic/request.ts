import type Anthropic from '@anthropic-ai/sdk';
import { portableId, replayableArguments } from '../calls.js';
import type { Target } from '../http/api-format.js';
import type { Message, ModelRequest } from '../provider.js';

type Block = Anthropic.ContentBlockParam;
type Turn = { role: 'user' | 'assistant'; content: Block[] };
type Assistant = Extract<Message, { role: 'assistant' }>;

/** What a reply keeps for later requests. */
export type AnthropicData = {
  /** The reply's blocks in their order, if it has thinking. A call stands here without its id and input. */
  blocks?: (Anthropic.ThinkingBlockParam | Anthropic.RedactedThinkingBlockParam | SaidBlock)[];
  /** The request went without the thinking of earlier replies, so later requests must too. */
  dropsEarlier?: true;
};
type SaidBlock = { type: 'text'; text: string } | { type: 'tool_use' };

/** Enough for a long file after long thinking. */
const MAX_REPLY_TOKENS = 32_000;
/** For models that take a number of tokens in place of an effort. */
const THINKING_BUDGETS = { low: 2048, medium: 8192, high: 16_000 };
const MIN_THINKING_BUDGET = 1024;
const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const;

export function toAnthropicRequest(request: ModelRequest, target: Target): Anthropic.MessageCreateParamsStreaming {
  const { system, messages, tools } = request;
  const { model, info, uses } = target;
  const maxTokens = Math.min(target.maxTokens ?? Infinity, info.maxOutputTokens ?? Infinity, MAX_REPLY_TOKENS);
  const turns = toTurns(messages, target);
  // A request without tools is a single question, and writing to the cache costs more than plain input.
  const isCached = tools.length > 0 && uses('caching');
  if (isCached) addBreakpoints(turns);
  return {
    model,
    stream: true,
    max_tokens: maxTokens,
    ...thinkingFields(target, maxTokens),
    ...(system.trim() && { system: [{ type: 'text', text: system, ...(isCached && BREAKPOINT) }] }),
    messages: turns,
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: { ...parameters, type: 'object' },
        // Otherwise the server is silent until it has the whole of a long argument.
        ...(uses('eager-calls') && { eager_input_streaming: true }),
      })),
    }),
  };
}

/**
 * Marks the end of this request, for the next one to read, and the end of the previous request. The server looks only 20
 * blocks back from a mark, and a reply with many calls adds more than that.
 */
function addBreakpoints(turns: Turn[]): void {
  for (const { content } of turns.filter(({ role }) => role === 'user').slice(-2))
    content.push({ ...content.pop(), ...BREAKPOINT } as Block);
}

function thinkingFields(
  { effort, info, uses }: Target,
  maxTokens: number,
): Pick<Anthropic.MessageCreateParams, 'thinking' | 'output_config'> {
  if (!effort && !info.features?.['adaptive-thinking']) return {};
  if (!uses('thinking') || !uses('thinking-in-mid-turn')) return {};
  if (effort === 'off' && uses('effort-off')) return { thinking: { type: 'disabled' } };

  const level = effort === 'off' ? 'low' : effort;
  if (uses('adaptive-thinking'))
    return {
      thinking: { type: 'adaptive', ...(uses('thinking-summary') && { display: 'summarized' }) },
      ...(level && uses('effort') && { output_config: { effort: level } }),
    };
  const budget = effort && effort !== 'off' ? Math.min(THINKING_BUDGETS[effort], Math.floor(maxTokens / 2)) : 0;
  return budget >= MIN_THINKING_BUDGET ? { thinking: { type: 'enabled', budget_tokens: budget } } : {};
}

/** The results of one reply must be in one turn, so neighbours with one role are joined. */
function toTurns(messages: readonly Message[], { provider, uses }: Target): Turn[] {
  const dataOf = (message: Message): AnthropicData =>
    message.role === 'assistant' && message.opaque?.provider === provider ? message.opaque.data : {};
  // A signature holds only for the conversation before it, which a compaction changes.
  const keepsThinking = messages.some((message) => dataOf(message).blocks) && uses('earlier-thinking');
  const thinkingFrom = keepsThinking ? messages.findLastIndex((message) => dataOf(message).dropsEarlier) : Infinity;
  const turns: Turn[] = [];
  for (const [index, message] of messages.entries()) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = blocksOf(message, index >= thinkingFrom ? dataOf(message) : {}).filter(
      (block) => block.type !== 'text' || block.text.trim() !== '',
    );
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return turns;
}

function blocksOf(message: Message, data: AnthropicData): Block[] {
  if (message.role === 'assistant') return replyBlocks(message, data);
  if (message.role === 'tool')
    return [{ type: 'tool_result', tool_use_id: portableId(message.callId), content: message.text }];
  const images = (message.images ?? []).map(({ mediaType, base64 }): Block => {
    const type = mediaType as Anthropic.Base64ImageSource['media_type'];
    return { type: 'image', source: { type: 'base64', media_type: type, data: base64 } };
  });
  return [{ type: 'text', text: message.text }, ...images];
}

function replyBlocks({ text, calls }: Assistant, { blocks }: AnthropicData): Block[] {
  const callBlocks = calls.map((call): Block => ({
    type: 'tool_use',
    id: portableId(call.id),
    name: call.name,
    input: JSON.parse(replayableArguments(call)),
  }));
  if (!blocks) return [{ type: 'text', text }, ...callBlocks];
  return blocks.flatMap((block) => (block.type === 'tool_use' ? callBlocks.splice(0, 1) : block));
}
