import type { Effort } from '../../protocol/effort.js';
import type { ModelRequest, Reply, StreamOptions } from '../provider.js';
import type { ServerTraits } from '../servers.js';
import type { StreamPhase } from '../stream-timeout.js';

/** A server with its key. The same object is used until the key changes, so clients can be cached by it. */
export interface Connection {
  baseURL: string;
  apiKey: string | undefined;
}

/** What a server says of one of its models. */
export interface ModelInfo {
  contextWindow?: number | undefined;
  maxOutputTokens?: number | undefined;
  takesImages?: boolean | undefined;
  /** The optional features that the model is known to have, or known to lack. */
  features?: Partial<Record<OptionalFeature, boolean>>;
}

/** A part of a request that a server may refuse, and that the request can do without. */
export type OptionalFeature =
  | 'usage'
  | 'caching'
  | 'effort'
  | 'effort-off'
  | 'thinking'
  | 'adaptive-thinking'
  | 'thinking-summary'
  | 'template-arguments'
  | 'encrypted-reasoning'
  | 'returned-reasoning'
  | 'earlier-thinking'
  | 'thinking-in-mid-turn'
  | 'eager-calls'
  /** Turns in any order and call ids of any form. Mistral's and Gemma's chat templates take neither. */
  | 'free-turns'
  | 'native-api';

/** The model that a request goes to. */
export interface Target {
  model: string;
  /** Names the one provider whose opaque data may go along. */
  provider: string;
  server: ServerTraits;
  info: ModelInfo;
  effort: Effort | undefined;
  contextWindow: number | undefined;
  /** A limit for the reply that the server has asked for. */
  maxTokens: number | undefined;
  /** Whether the request may have a feature. Ask only when it would, since a refusal is then blamed on the feature. */
  uses: (feature: OptionalFeature) => boolean;
}

/** Puts one reply together from a stream's events. */
export interface ReplyReader {
  /** `finished` only once the server has said so. A stream can also just end. */
  readonly phase: StreamPhase;
  /** No further event can matter. */
  readonly isComplete: boolean;
  add(event: unknown): void;
  toReply(request: ModelRequest): Reply;
}

export interface ServedModel {
  model: string;
  contextWindow: number | undefined;
}

/** One of the APIs through which a model can be asked. */
export interface ApiFormat {
  /** The words by which a server refuses each feature. The first match counts. */
  refusals: Partial<Record<OptionalFeature, RegExp>>;
  /** Loads what the first request will need. */
  load(): Promise<unknown>;
  listModels(connection: Connection, signal: AbortSignal): Promise<ServedModel[]>;
  /** Asked once, before the first request. */
  describe?(connection: Connection, model: string, signal: AbortSignal): Promise<ModelInfo>;
  /** Sends the request, and yields the events of the reply. */
  send(connection: Connection, request: ModelRequest, target: Target, signal: AbortSignal): AsyncIterable<unknown>;
  newReader(options: StreamOptions, target: Target): ReplyReader;
}
