import { once } from 'node:events';
import * as vscode from 'vscode';
import { messageOf } from '../../base/errors.js';
import { CallAssembler, portableId, replayableArguments } from '../../model/calls.js';
import { classifyError } from '../../model/classify-error.js';
import {
  ModelError,
  type Message,
  type ModelProvider,
  type ModelRequest,
  type Price,
  type Reply,
  type StreamOptions,
} from '../../model/provider.js';
import { StreamTimeout, type StreamTimeouts } from '../../model/stream-timeout.js';

export interface EditorModelOptions extends StreamTimeouts {
  vendor: string;
  /** The model's id. */
  model: string;
  contextWindow?: number | undefined;
  price?: Price | undefined;
}

/** A model that another extension, such as Copilot, offers through `vscode.lm`. It needs no key and reports no usage. */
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
      throw this.toModelError(error);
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
    const { vendor, model: id, contextWindow } = this.options;
    const [model] = await vscode.lm.selectChatModels({ vendor, id });
    if (!model)
      throw new ModelError(
        'not-found',
        vscode.l10n.t('The editor has no model "{0}" from {1}. You may need to sign in.', id, vendor),
      );
    this.contextWindow = contextWindow ?? (model.maxInputTokens || undefined);

    const tools = request.tools.map(({ parameters, name, description }) => ({
      name,
      description,
      inputSchema: parameters,
    }));
    // This API has no system role.
    const messages = [vscode.LanguageModelChatMessage.User(request.system), ...request.messages.map(toEditorMessage)];
    const justification = vscode.l10n.t('Tiller uses the model for the tasks that you give it.');
    const { stream } = await model.sendRequest(messages, { tools, justification }, token);

    const calls = new CallAssembler();
    let text = '';
    let index = 0;
    for await (const part of stream) {
      if (token.isCancellationRequested) break;
      timeout.noteProgress('streaming');
      if (part instanceof vscode.LanguageModelToolCallPart)
        calls.add({ index: index++, id: part.callId, name: part.name, arguments: part.input });
      if (!(part instanceof vscode.LanguageModelTextPart)) continue;
      text += part.value;
      options.onText(part.value);
    }
    return { text, calls: calls.finish(request) };
  }

  private toModelError(error: unknown): ModelError {
    if (error instanceof ModelError) return error;
    const { vendor, model } = this.options;
    const message = messageOf(error);
    const code = error instanceof vscode.LanguageModelError ? error.code : undefined;
    if (code === 'NotFound') return new ModelError('not-found', message);
    if (code === 'NoPermissions' || code === 'Blocked')
      return new ModelError('request', vscode.l10n.t('The editor does not let Tiller use {0}: {1}', model, message));
    return classifyError({ status: undefined, message, whole: message }, { name: vendor, model, hasKey: false });
  }
}

function toEditorMessage(message: Message): vscode.LanguageModelChatMessage {
  const { LanguageModelChatMessage: Chat, LanguageModelTextPart: Text } = vscode;
  if (message.role === 'user') {
    const images = (message.images ?? []).map(({ base64, mediaType }) =>
      vscode.LanguageModelDataPart.image(Buffer.from(base64, 'base64'), mediaType),
    );
    return Chat.User([new Text(message.text), ...images]);
  }
  if (message.role === 'tool')
    return Chat.User([new vscode.LanguageModelToolResultPart(portableId(message.callId), [new Text(message.text)])]);
  const calls = message.calls.map((call) => {
    const input = JSON.parse(replayableArguments(call)) as object;
    return new vscode.LanguageModelToolCallPart(portableId(call.id), call.name, input);
  });
  return Chat.Assistant(message.text ? [new Text(message.text), ...calls] : calls);
}
