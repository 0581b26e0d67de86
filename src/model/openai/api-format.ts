import type { ModelRequest, Reply, StreamOptions } from '../provider.js';
import type { StreamPhase } from '../stream-timeout.js';

/** The model that a request goes to. */
export interface Target {
  model: string;
  /** Names the one provider whose opaque data may go along. */
  provider: string;
  host: string;
  /** The chat template requires alternating turns and ids of one form, as Mistral's and Gemma's do. */
  isStrict: boolean;
}

/** Puts one reply together from a stream's events. */
export interface ReplyReader {
  /** `finished` only once the server has said so. A stream can also just end. */
  readonly phase: StreamPhase;
  add(event: unknown): void;
  toReply(request: ModelRequest, provider: string): Reply;
}

/** Chat Completions or Responses. */
export interface ApiFormat {
  path: string;
  /** Fields of the body that a request can do without, and the words by which a server refuses each. */
  optional: Record<string, RegExp>;
  toBody(request: ModelRequest, target: Target): Record<string, unknown>;
  newReader(options: StreamOptions): ReplyReader;
}
