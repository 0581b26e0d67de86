import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { ToolCall, Usage } from '../store/events.js';
import type { Reply } from './provider.js';

const callPiece = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
});

const delta = z.object({
  content: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  tool_calls: z.array(callPiece).nullish(),
});

/** Servers leave out any part of a chunk, so every part is optional. */
const chunkSchema = z.object({
  choices: z.array(z.object({ delta: delta.nullish(), finish_reason: z.string().nullish() })).nullish(),
  usage: z.object({ prompt_tokens: z.number().nullish(), completion_tokens: z.number().nullish() }).nullish(),
});

type PartialCall = ToolCall & { index?: number };

/** Puts a reply together from Chat Completions chunks. */
export class ChatReply {
  /** Whether the server said that the reply is whole. A stream can also just end. */
  isFinished = false;
  private text = '';
  private reasoning: string | undefined;
  private usage: Usage | undefined;
  private readonly calls: PartialCall[] = [];

  /** Takes one chunk and returns the text that it adds. */
  add(data: unknown): string {
    const { choices, usage } = chunkSchema.parse(data);
    if (usage) this.usage = { input: usage.prompt_tokens ?? 0, output: usage.completion_tokens ?? 0 };
    if (choices?.[0]?.finish_reason) this.isFinished = true;

    const { content, reasoning_content: reasoning, tool_calls: pieces } = choices?.[0]?.delta ?? {};
    if (typeof reasoning === 'string') this.reasoning = (this.reasoning ?? '') + reasoning;
    for (const piece of pieces ?? []) this.addToCall(piece);
    this.text += content ?? '';
    return content ?? '';
  }

  toReply(provider: string): Reply {
    const calls = this.calls.map((call, position) => {
      const hasOwnId = call.id !== '' && this.calls.findIndex(({ id }) => id === call.id) === position;
      const id = hasOwnId ? call.id : `call_${randomUUID().slice(0, 8)}`;
      return { id, name: call.name, arguments: call.arguments || '{}' };
    });
    const opaque = this.reasoning === undefined ? undefined : { provider, data: { reasoning_content: this.reasoning } };
    return { text: this.text, calls, usage: this.usage, opaque };
  }

  /** A piece continues the latest call with its index, unless it names a function under a different id. */
  private addToCall(piece: z.infer<typeof callPiece>): void {
    const index = piece.index ?? undefined;
    const id = piece.id ?? '';
    const name = piece.function?.name ?? '';
    let call = this.calls.findLast((candidate) => index === undefined || candidate.index === index);
    if (!call || (name && id && call.id && id !== call.id)) {
      call = { index, id, name, arguments: '' };
      this.calls.push(call);
    }
    call.id ||= id;
    call.name ||= name;
    const args = piece.function?.arguments ?? '';
    call.arguments += typeof args === 'string' ? args : JSON.stringify(args);
  }
}
