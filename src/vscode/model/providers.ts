import * as vscode from 'vscode';
import * as z from 'zod';
import { isServerUrl } from '../../model/http/discovery.js';
import { ServerModel, type ServerModelOptions } from '../../model/http/server-model.js';
import { ModelError, type ModelProvider } from '../../model/provider.js';
import { ModelRouter, STRATEGIES } from '../../model/router.js';
import { OPENAI_URL } from '../../model/servers.js';
import type { StreamTimeouts } from '../../model/stream-timeout.js';
import { Disposables } from '../disposables.js';
import type { ApiKeys } from './api-keys.js';
import { EditorModel } from './editor-model.js';
import { modelConfigSchema, type ModelConfig } from './model-config.js';
import { configuredModel, listSetting, userSetting } from './model-settings.js';

/** Keeps a router in step with the settings, so that a new model or key applies in the middle of a chat. */
export class Providers extends Disposables {
  readonly router = new ModelRouter([unusable('', '')]);

  constructor(private readonly keys: ApiKeys) {
    super();
    this.configure();
    this.own(
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (['model', 'run.budgetUsd'].some((name) => change.affectsConfiguration(`tiller.${name}`))) this.configure();
      }),
    );
  }

  private configure(): void {
    const main = configuredModel();
    const listed = (setting: string): ModelProvider[] =>
      listSetting(`model.${setting}`).map((config) => this.providerAt(`tiller.model.${setting}`, config));
    const first = main
      ? this.providerAt('tiller.model', main.config, main.apiKey)
      : unusable('', vscode.l10n.t('No model is set up'));
    this.router.configure(
      [first, ...listed('fallbacks')],
      STRATEGIES.find((strategy) => strategy === userSetting('model.strategy')),
      positive('run.budgetUsd'),
      { summary: listed('summaries'), rival: listed('rivals') },
    );
  }

  private providerAt(setting: string, given: unknown, apiKey?: string): ModelProvider {
    const { data: config, error } = modelConfigSchema.safeParse(given);
    if (!config)
      return unusable(setting, vscode.l10n.t('The setting {0} is wrong: {1}', setting, z.prettifyError(error)));
    return providerFor(config, apiKey ?? (() => this.keys.get(config.baseUrl || OPENAI_URL)));
  }
}

export function providerFor(
  { name: model, vendor, baseUrl, api, effort, ...info }: ModelConfig,
  apiKey: ServerModelOptions['apiKey'],
): ModelProvider {
  const options = {
    model,
    effort: effort === 'auto' ? undefined : effort,
    contextWindow: info.contextWindow || undefined,
    price: info.price ?? undefined,
    ...streamTimeouts(),
  };
  if (vendor) return new EditorModel({ vendor, ...options });
  const baseURL = baseUrl || OPENAI_URL;
  return isServerUrl(baseURL)
    ? new ServerModel({ baseURL, apiKey, api: api === 'auto' ? undefined : api, ...options })
    : unusable(model, vscode.l10n.t("The server's base URL must start with http:// or https:// and hold no password."));
}

function streamTimeouts(): StreamTimeouts {
  const msOf = (limit: string): number | undefined =>
    (positive(`model.${limit}TimeoutSeconds`) ?? 0) * 1000 || undefined;
  return { firstTokenTimeoutMs: msOf('firstToken'), idleTimeoutMs: msOf('idle') };
}

function positive(setting: string): number | undefined {
  const { data, success } = z.coerce.number().min(0).safeParse(userSetting(setting));
  if (!success)
    void vscode.window.showWarningMessage(
      vscode.l10n.t('The setting tiller.{0} is not a number, so it has no effect.', setting),
    );
  return data || undefined;
}

/** A provider whose requests fail with `reason`, so that the chat shows what is wrong with the settings. */
function unusable(model: string, reason: string): ModelProvider {
  return { model, complete: () => Promise.reject(new ModelError('not-found', reason)) };
}
