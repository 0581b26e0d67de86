import type { Message, ModelRequest, ToolSpec } from '../../model/provider.js';
import { tokensIn, tokensOfMessage } from '../../model/tokens.js';
import type { PromptLayer } from '../../protocol/events/events.js';
import type { Briefing, Entry } from '../history.js';
import { systemPrompt } from './system-prompt.js';

export interface PromptPart {
  /** `work` is the model's replies, the tools' results, and Tiller's remarks on them. */
  layer: PromptLayer | 'work';
  /** Where the part goes in the request. */
  place: 'system' | 'tools' | Message['role'];
  text: string;
  /** An estimate. */
  tokens: number;
}

type HistoryMessage = Pick<Entry, 'message' | 'layer'>;

export function requestOf(briefing: Briefing | undefined, tools: ToolSpec[], entries: HistoryMessage[]): ModelRequest {
  const system = systemParts(briefing)
    .map(([, text]) => text)
    .join('\n\n');
  const userWords = entries.findLast(({ layer }) => layer === 'input')?.message.text;
  return { system, tools, messages: entries.map(({ message }) => message), userWords };
}

/** The request of `requestOf`, split into parts for display. */
export function partsOf(briefing: Briefing, tools: ToolSpec[], entries: HistoryMessage[]): PromptPart[] {
  const fixed = (layer: PromptLayer, place: PromptPart['place'], text: string): PromptPart => ({
    layer,
    place,
    text,
    tokens: tokensIn(text),
  });
  return [
    ...systemParts(briefing).map(([layer, text]) => fixed(layer, 'system', text)),
    fixed('system', 'tools', tools.map((tool) => JSON.stringify(tool)).join('\n')),
    ...entries.map(({ message, layer = 'work' as const }) => {
      const calls = message.role === 'assistant' ? message.calls.map((call) => `${call.name} ${call.arguments}`) : [];
      const text = [message.text, ...calls].filter(Boolean).join('\n');
      return { layer, place: message.role, text, tokens: tokensOfMessage(message) };
    }),
  ];
}

function systemParts({ configuration = '', context = '' }: Partial<Briefing> = {}): [PromptLayer, string][] {
  const parts: [PromptLayer, string][] = [
    ['system', systemPrompt()],
    ['configuration', configuration],
    ['context', context],
  ];
  return parts.filter(([, text]) => text !== '');
}
