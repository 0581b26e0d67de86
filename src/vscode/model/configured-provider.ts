import * as vscode from 'vscode';
import { isServerUrl, OpenAICompatibleProvider } from '../../model/openai-compatible.js';
import {
  ModelError,
  type ModelProvider,
  type ModelRequest,
  type Reply,
  type StreamOptions,
} from '../../model/provider.js';
import type { Keys } from './keys.js';
import { configuredModel } from './model-settings.js';

/** Whichever model is set up when a request is made, so that a new model or key applies in the middle of a chat. */
export class ConfiguredProvider implements ModelProvider {
  constructor(private readonly keys: Keys) {}

  get model(): string {
    return configuredModel()?.model ?? '';
  }

  async complete(request: ModelRequest, options: StreamOptions): Promise<Reply> {
    const choice = configuredModel();
    if (!choice) throw new ModelError('not-found', vscode.l10n.t('No model is set up'));
    if (!isServerUrl(choice.baseURL)) {
      throw new ModelError(
        'not-found',
        vscode.l10n.t("The server's base URL must start with http:// or https:// and hold no password."),
      );
    }
    const apiKey = choice.apiKey ?? (await this.keys.get(choice.baseURL));
    return new OpenAICompatibleProvider({ ...choice, apiKey }).complete(request, options);
  }
}
