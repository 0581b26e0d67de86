import * as z from 'zod';
import { CallAssembler } from '../calls.js';
import type { ReplyReader, Target } from '../http/api-format.js';
import type { ModelRequest, Reply, StreamOptions } from '../provider.js';
import type { StreamPhase } from '../stream-timeout.js';
import { StreamedWords } from '../streamed-words.js';
import { ThinkTags } from '../think-tags.js';

const text = z.string().nullish();
const call = z.object({ id: text, function: z.object({ name: z.string(), arguments: z.unknown() }) });
const lineSchema = z.object({
  message: z.object({ content: text, thinking: text, tool_calls: z.array(call).nullish() }).nullish(),
  done: z.boolean(),
  done_reason: text,
  prompt_eval_count: z.number().nullish(),
  eval_count: z.number().nullish(),
});

/** Puts a reply together from the lines of Ollama's chat API. */
export class OllamaReply implements ReplyReader {
  phase: StreamPhase = 'waiting';
  readonly isComplete = false;
  private readonly reply: Partial<Reply> = {};
  private readonly words: StreamedWords;
  private readonly calls = new CallAssembler();
  private callCount = 0;
  private thinking = '';
  private readonly tags = new ThinkTags(
    (piece) => this.words.say(piece),
    (piece) => this.words.think(piece),
  );

  constructor(
    options: StreamOptions,
    private readonly target: Target,
  ) {
    this.words = new StreamedWords(options);
  }

  add(event: unknown): void {
    const {
      message,
      done,
      done_reason: reason,
      prompt_eval_count: input,
      eval_count: output,
    } = lineSchema.parse(event);
    this.phase = done ? 'finished' : 'streaming';
    this.thinking += message?.thinking ?? '';
    this.words.think(message?.thinking ?? '');
    this.tags.add(message?.content ?? '');
    // Each call comes whole.
    for (const { id, function: made } of message?.tool_calls ?? [])
      this.calls.add({ index: this.callCount++, id, ...made });
    if (reason === 'length') this.reply.isCutOff = true;
    if (input) this.reply.usage = { input, output: output ?? 0 };
  }

  toReply(request: ModelRequest): Reply {
    const { thinking } = this;
    this.tags.end();
    const opaque = thinking ? { provider: this.target.provider, data: { thinking } } : undefined;
    return { ...this.reply, ...this.words.soFar, calls: this.calls.finish(request), opaque };
  }
}
