// Some chat templates, such as SmolLM3's, ask the model to write its calls in tags and have no other place for calls.
// The server then leaves the tags in the text of the reply, and leaves earlier calls out of the prompt.
import * as z from 'zod';
import { orUndefined } from '../../base/errors.js';
import type { ToolCall } from '../../protocol/events/events.js';
import { replayableArguments, type CallPiece } from '../calls.js';

const OPEN = '<tool_call>';
const CLOSE = '</tool_call>';
/** The closing tag ends its line or comes before another call, since the arguments may hold such a tag too. */
const TAGGED = /<tool_call>([^]*?)<\/tool_call>(?=[ \t]*(?:$|<tool_call>))/gm;
const writtenCall = z.object({ name: z.string(), arguments: z.unknown().optional() });

/** Splits streamed text into an answer and the calls that follow it. A tag in a sentence or in code is only quoted. */
export class WrittenCalls {
  private said = '';
  /** Text that is, or may turn out to be, a call. */
  private held = '';

  constructor(
    private readonly onText: (text: string) => void,
    private readonly onCallText: (text: string) => void,
  ) {}

  add(piece: string): void {
    for (const part of piece.split(/(?<=\n)/)) {
      if (this.held.startsWith(OPEN)) this.onCallText(part);
      this.held += part;
      const looksLikeCall = this.held.startsWith(OPEN) || OPEN.startsWith(this.held);
      if (!looksLikeCall || !this.mayStartCall()) this.release();
    }
  }

  /** The calls. If one of them is broken there are none, and all stays text. */
  end(): CallPiece[] {
    const calls = [...this.held.matchAll(TAGGED)].map(([, json = '']) =>
      orUndefined(() => writtenCall.parse(JSON.parse(json))),
    );
    const rest = this.held.replace(TAGGED, '').trim();
    const areWhole = calls.length > 0 && !calls.includes(undefined) && !rest.includes(OPEN);
    if (areWhole) this.held = rest;
    this.release();
    return areWhole ? calls.map((call, index) => ({ ...call, index })) : [];
  }

  /** Gives all that is held back as text. */
  release(): void {
    this.said += this.held;
    this.onText(this.held);
    this.held = '';
  }

  private mayStartCall(): boolean {
    const isInCode = (this.said.match(/^\s*```/gm)?.length ?? 0) % 2 === 1;
    return (this.said === '' || this.said.endsWith('\n')) && !isInCode;
  }
}

/** A reply as the model wrote it. */
export function withWrittenCalls(text: string, calls: ToolCall[]): string {
  const written = calls.map(
    (call) => `${OPEN}\n{"name": ${JSON.stringify(call.name)}, "arguments": ${replayableArguments(call)}}\n${CLOSE}`,
  );
  return [text.trim(), ...written].filter(Boolean).join('\n');
}
