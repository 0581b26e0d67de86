import type { Image } from '../protocol/events/attachments.js';
import type { ProviderData, ToolCall, Usage } from '../protocol/events/events.js';

/** The conversation in a form that belongs to no provider. */
export type Message =
  | { role: 'user'; text: string; images?: Image[] | undefined }
  | { role: 'assistant'; text: string; calls: ToolCall[]; opaque?: ProviderData }
  | { role: 'tool'; callId: string; text: string };

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  /** The user's latest message, as opposed to Tiller's notes, which have the same role. */
  userWords?: string | undefined;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  /** For display. What must go back to the server is in `opaque`. */
  reasoning?: string;
  /** The reply reached its token limit. */
  isCutOff?: boolean;
  usage?: Usage;
  /** Where the server or a price list knows better than `price`. */
  costUsd?: number;
  opaque?: ProviderData;
}

export interface StreamOptions {
  signal: AbortSignal;
  onText(text: string): void;
  onReasoning?(text: string): void;
  /** A piece of a call. It counts towards latency, and towards the cost of a reply that breaks off. */
  onCallText?(text: string): void;
}

/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
  /** For input that is read from a cache. Default: `input`. */
  cached?: number;
}

export interface ModelProvider {
  readonly model: string;
  readonly contextWindow?: number | undefined;
  readonly price?: Price | undefined;
  /** The API key, so that Tiller can hide it from models, commands and the log. */
  key?(): Promise<string | undefined>;
  /** Loads what the first request will need. It sends nothing and does not throw. */
  prepare?(): void;
  /** Streams one whole reply. Rejects with a `ModelError`, or with anything at all once `signal` has aborted. */
  complete(request: ModelRequest, options: StreamOptions): Promise<Reply>;
}

/** `unreachable` and `server` may be temporary. The others will fail again unless something is changed. */
export type ModelErrorKind = 'key' | 'not-found' | 'request' | 'quota' | 'overflow' | 'unreachable' | 'server';

interface ErrorResponse {
  status?: number;
  retryAfterMs?: number;
  contextWindow?: number;
  /** The server's own words, which no translation changes. */
  said?: string;
  /** Tiller gave up after the model had sent nothing for this long. */
  timeout?: { kind: 'no-start' | 'silence'; ms: number };
}

export class ModelError extends Error {
  override name = 'ModelError';

  constructor(
    readonly fault: ModelErrorKind,
    message: string,
    readonly response: ErrorResponse = {},
  ) {
    super(message);
  }
}

/** Puts one question to a model in a fresh context. The answer is empty if there is none. */
export type Consult = (instructions: string, text: string) => Promise<string>;

/** A `Consult` whose instructions are already fixed. */
export type Reviewer = (text: string) => Promise<string>;
