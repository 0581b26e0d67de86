import type { Opaque, ToolCall, Usage } from '../store/events.js';

/** The conversation in a form that belongs to no provider. */
export type Message =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ToolCall[]; opaque?: Opaque }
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
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  usage?: Usage;
  opaque?: Opaque;
}

export interface StreamOptions {
  signal: AbortSignal;
  onText(text: string): void;
}

/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
}

export interface ModelProvider {
  readonly model: string;
  readonly contextWindow?: number;
  readonly price?: Price;
  /** Streams one whole reply. Rejects with a `ModelError`, or with anything at all once `signal` has aborted. */
  complete(request: ModelRequest, options: StreamOptions): Promise<Reply>;
}

/** `key`, `not-found` and `request` will fail again as they are; `unreachable` and `server` may not. */
export type ModelFault = 'key' | 'not-found' | 'request' | 'unreachable' | 'server';

export class ModelError extends Error {
  override name = 'ModelError';

  constructor(
    readonly fault: ModelFault,
    message: string,
    readonly response: { status?: number; retryAfterMs?: number } = {},
  ) {
    super(message);
  }

  get mayPass(): boolean {
    return this.fault === 'unreachable' || this.fault === 'server';
  }
}
