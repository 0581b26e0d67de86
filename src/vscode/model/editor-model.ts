import { once } from 'node:events';
import * as vscode from 'vscode';
import * as z from 'zod';
import routingPrompt from '../../../prompts/routing.md';
import { messageOf, orUndefined } from '../../base/errors.js';
import { CallAssembler, portableId, replayableArguments } from '../../model/calls.js';
import { classifyError } from '../../model/classify-error.js';
import { hasImages, noImagesError } from '../../model/images.js';
import {
  ModelError,
  type Message,
  type ModelProvider,
  type ModelRequest,
  type Price,
  type Reply,
  type StreamOptions,
} from '../../model/provider.js';
import { familyTraits } from '../../model/servers.js';
import { StreamTimeout, type StreamTimeouts } from '../../model/stream-timeout.js';
import type { Effort } from '../../protocol/effort.js';
import type { Usage } from '../../protocol/events/events.js';
import { fill } from '../../text/template.js';

export interface EditorModelOptions extends StreamTimeouts {
  vendor: string;
  /** The model's id. */
  model: string;
  contextWindow?: number | undefined;
  price?: Price | undefined;
  effort?: Effort | undefined;
}

/** Parts of the editor's API that are not yet stable. Copilot uses them, and an editor without them ignores them. */
interface ProposedApi {
  LanguageModelThinkingPart?: new () => { value: string | string[] };
  /** Stable from version 1.106. */
  LanguageModelDataPart?: { image(data: Uint8Array, mimeType: string): unknown; new (): DataPart };
}
interface DataPart {
  mimeType: string;
  data: Uint8Array;
}
type ProposedModel = vscode.LanguageModelChat & { capabilities?: { supportsImageToText?: boolean } };

/** Enough of the user's words for a router to judge the task by. */
const ROUTING_CHARACTERS = 400;

const usageSchema = z.object({
  prompt_tokens: z.number().positive(),
  completion_tokens: z.number(),
  prompt_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
});

/** A model that another extension, such as Copilot, offers through `vscode.lm`. It needs no key. */
export class EditorModel implements ModelProvider {
  readonly model: string;
  readonly price: Price | undefined;
  contextWindow: number | undefined;

  constructor(private readonly options: EditorModelOptions) {
    this.model = options.model;
    this.price = options.price;
    this.contextWindow = options.contextWindow;
  }

  /** Cancelling may never reach the other extension, so this stops waiting by itself. */
  async complete(request: ModelRequest, options: StreamOptions): Promise<Reply> {
    const timeout = new StreamTimeout(this.options);
    const cancellation = new vscode.CancellationTokenSource();
    const ended = new AbortController();
    const signal = AbortSignal.any([options.signal, timeout.signal]);
    const givenUp = async (): Promise<never> => {
      if (!signal.aborted) await once(signal, 'abort', ended);
      throw timeout.toError(this.model);
    };
    try {
      return await Promise.race([givenUp(), this.stream(request, options, timeout, cancellation.token)]);
    } catch (error) {
      // The editor decodes each image before it sends a request. Where it cannot, it fails with something other than an Error.
      throw !(error instanceof Error) && hasImages(request) ? noImagesError(this.model) : this.toModelError(error);
    } finally {
      timeout.end();
      ended.abort();
      cancellation.cancel();
      cancellation.dispose();
    }
  }

  private async stream(
    request: ModelRequest,
    options: StreamOptions,
    timeout: StreamTimeout,
    token: vscode.CancellationToken,
  ): Promise<Reply> {
    const { vendor, model: id, contextWindow, effort } = this.options;
    const [model]: ProposedModel[] = await vscode.lm.selectChatModels({ vendor, id });
    if (!model)
      throw new ModelError(
        'not-found',
        vscode.l10n.t('The editor has no model "{0}" from {1}. You may need to sign in.', id, vendor),
      );
    this.contextWindow = contextWindow ?? (model.maxInputTokens || undefined);
    const { LanguageModelThinkingPart: Thinking, LanguageModelDataPart: Data } = vscode as ProposedApi;
    if ((!Data || model.capabilities?.supportsImageToText === false) && hasImages(request)) throw noImagesError(id);

    const tools = request.tools.map(({ parameters, name, description }) => ({
      name,
      description,
      inputSchema: parameters,
    }));
    // This API has no system role.
    const messages = [vscode.LanguageModelChatMessage.User(request.system), ...request.messages.map(toEditorMessage)];
    const { routesByLastText } = familyTraits(id);
    if (routesByLastText && request.messages.at(-1)?.role === 'tool') messages.push(routingMessage(request));
    // Copilot's models cannot turn reasoning off, and its router chooses the effort along with the model.
    const chosen = effort &&
      !routesByLastText && { configuration: { reasoningEffort: effort === 'off' ? 'low' : effort } };
    const justification = vscode.l10n.t('Tiller uses the model for the tasks that you give it.');
    const { stream } = await model.sendRequest(messages, { tools, justification, ...chosen }, token);

    const calls = new CallAssembler();
    const reply: Omit<Reply, 'calls'> = { text: '' };
    let index = 0;
    for await (const part of stream) {
      if (token.isCancellationRequested) break;
      timeout.noteProgress('streaming');
      if (part instanceof vscode.LanguageModelToolCallPart)
        calls.add({ index: index++, id: part.callId, name: part.name, arguments: part.input });
      else if (part instanceof vscode.LanguageModelTextPart) {
        reply.text += part.value;
        options.onText(part.value);
      } else if (Data && part instanceof Data && part.mimeType === 'usage') reply.usage = usageIn(part);
      else if (Thinking && part instanceof Thinking) {
        const thought = [part.value].flat().join('');
        reply.reasoning = (reply.reasoning ?? '') + thought;
        if (thought) options.onReasoning?.(thought);
      }
    }
    return { ...reply, calls: calls.finish(request) };
  }

  private toModelError(error: unknown): ModelError {
    if (error instanceof ModelError) return error;
    const { vendor, model } = this.options;
    const message = messageOf(error);
    const code = error instanceof vscode.LanguageModelError ? error.code : undefined;
    if (isNamed(error, 'ChatQuotaExceeded')) return new ModelError('quota', message);
    const status = isNamed(error, 'ChatRateLimited') ? 429 : undefined;
    if (code === 'NotFound') return new ModelError('not-found', message);
    if (code === 'NoPermissions' || (code === 'Blocked' && !status))
      return new ModelError('request', vscode.l10n.t('The editor does not let Tiller use {0}: {1}', model, message));
    return classifyError({ status, message, whole: message }, { name: vendor, model, hasKey: false });
  }
}

/** The editor may wrap the error of the extension that offers the model. */
function isNamed(error: unknown, name: string): boolean {
  return error instanceof Error && (error.name === name || isNamed(error.cause, name));
}

function usageIn({ data }: DataPart): Usage | undefined {
  const usage = orUndefined(() => usageSchema.parse(JSON.parse(new TextDecoder().decode(data))));
  const cached = usage?.prompt_tokens_details?.cached_tokens;
  return usage && { input: usage.prompt_tokens, output: usage.completion_tokens, ...(cached && { cached }) };
}

/** A tool's result has no text to route by, so the request ends with the words that the work is for. */
function routingMessage({ userWords = '' }: ModelRequest): vscode.LanguageModelChatMessage {
  const words = userWords.slice(0, ROUTING_CHARACTERS).toWellFormed();
  return vscode.LanguageModelChatMessage.User(fill(routingPrompt, { words }));
}

function toEditorMessage(message: Message): vscode.LanguageModelChatMessage {
  const { LanguageModelChatMessage: Chat, LanguageModelTextPart: Text } = vscode;
  if (message.role === 'user') {
    const images = (message.images ?? []).map(({ base64, mediaType }) =>
      (vscode as ProposedApi).LanguageModelDataPart?.image(Buffer.from(base64, 'base64'), mediaType),
    );
    return Chat.User([new Text(message.text), ...(images as vscode.LanguageModelTextPart[])]);
  }
  if (message.role === 'tool')
    return Chat.User([new vscode.LanguageModelToolResultPart(portableId(message.callId), [new Text(message.text)])]);
  const calls = message.calls.map((call) => {
    const input = JSON.parse(replayableArguments(call)) as object;
    return new vscode.LanguageModelToolCallPart(portableId(call.id), call.name, input);
  });
  return Chat.Assistant(message.text ? [new Text(message.text), ...calls] : calls);
}
