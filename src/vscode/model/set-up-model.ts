import * as vscode from 'vscode';
import { isServerUrl, OpenAICompatibleProvider } from '../../model/openai-compatible.js';
import { ModelError } from '../../model/provider.js';
import { messageOf } from '../../store/errors.js';
import { plainText } from '../plain-text.js';
import type { Keys } from './keys.js';
import { configuredModel, OPENAI_URL, saveModel } from './model-settings.js';

const SERVERS = {
  OpenAI: OPENAI_URL,
  OpenRouter: 'https://openrouter.ai/api/v1',
  DeepSeek: 'https://api.deepseek.com/v1',
  Gemini: 'https://generativelanguage.googleapis.com/v1beta/openai',
  Ollama: 'http://localhost:11434/v1',
  'LM Studio': 'http://localhost:1234/v1',
  'llama.cpp': 'http://localhost:8080/v1',
};

/** Each step knows what the earlier ones found. A fault sends the user back to the step that can mend it. */
type Step =
  | { ask: 'server' }
  | { ask: 'address'; baseURL: string; fault?: string }
  | { ask: 'key'; baseURL: string; fault?: string }
  | { ask: 'model'; baseURL: string; apiKey: string | undefined; models: string[]; fault?: string };

/** Asks for a server, its key and a model, and tries them. Nothing is saved until all three are known. */
export async function setUpModel(keys: Keys): Promise<void> {
  let step: Step | undefined = { ask: 'server' };
  while (step && step.ask !== 'model') {
    if (step.ask === 'server') step = await askServer();
    else if (step.ask === 'address') step = await askAddress(step);
    else step = await askKey(step, keys);
  }
  const model = step && (await askModel(step));
  if (!step || !model) return;
  await keys.set(step.baseURL, step.apiKey);
  await saveModel({ baseURL: step.baseURL, model });
}

function box(): { title: string; ignoreFocusOut: true } {
  return { title: vscode.l10n.t('Set Up Model'), ignoreFocusOut: true };
}

async function askServer(): Promise<Step | undefined> {
  const current = configuredModel()?.baseURL ?? '';
  const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { next: Step }>(
    [...(isServerUrl(current) ? [[vscode.l10n.t('Current server'), current] as const] : []), ...Object.entries(SERVERS)]
      .map(([label, baseURL]): vscode.QuickPickItem & { next: Step } => ({
        label,
        description: baseURL,
        next: { ask: 'key', baseURL },
      }))
      .concat({ label: vscode.l10n.t('Another OpenAI-compatible server…'), next: { ask: 'address', baseURL: '' } }),
    { ...box(), placeHolder: vscode.l10n.t('Where does the model run?') },
  );
  return choice?.next;
}

async function askAddress({ baseURL, fault }: Step & { ask: 'address' }): Promise<Step | undefined> {
  const typed = await vscode.window.showInputBox({
    ...box(),
    value: baseURL,
    placeHolder: vscode.l10n.t('Base URL, such as {0}', SERVERS.Ollama),
    prompt: fault ?? vscode.l10n.t("The server's base URL: the part before /chat/completions."),
    validateInput: (text) =>
      isServerUrl(text.trim())
        ? undefined
        : vscode.l10n.t("The server's base URL must start with http:// or https:// and hold no password."),
  });
  return typed ? { ask: 'key', baseURL: typed.trim().replace(/(\/chat\/completions)?\/*$/, '') } : undefined;
}

async function askKey({ baseURL, fault }: Step & { ask: 'key' }, keys: Keys): Promise<Step | undefined> {
  const typed = await vscode.window.showInputBox({
    ...box(),
    password: true,
    value: await keys.get(baseURL),
    placeHolder: vscode.l10n.t('API key, or nothing if the server needs none'),
    prompt:
      fault ?? vscode.l10n.t("It is kept in the editor's secret storage and sent only to {0}.", plainText(baseURL)),
    validateInput: (text) =>
      /^[!-~]*$/.test(text.trim()) ? undefined : vscode.l10n.t('A key has no spaces and only ASCII characters.'),
  });
  return typed === undefined ? undefined : tryServer(baseURL, typed.trim() || undefined);
}

async function tryServer(baseURL: string, apiKey: string | undefined): Promise<Step> {
  const title = vscode.l10n.t('Asking {0} for its models…', plainText(baseURL));
  try {
    const models = await vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () =>
      new OpenAICompatibleProvider({ baseURL, apiKey, model: '' }).listModels(),
    );
    return { ask: 'model', baseURL, apiKey, models };
  } catch (error) {
    const fault = plainText(messageOf(error));
    if (error instanceof ModelError && error.fault === 'unreachable') return { ask: 'address', baseURL, fault };
    // A key may be good for chat and still not be allowed to list models.
    if (error instanceof ModelError && error.response.status === 401) return { ask: 'key', baseURL, fault };
    return {
      ask: 'model',
      baseURL,
      apiKey,
      models: [],
      fault: vscode.l10n.t('{0} does not list its models.', plainText(baseURL)),
    };
  }
}

async function askModel({ models, fault }: Step & { ask: 'model' }): Promise<string | undefined> {
  if (models.length > 0) {
    const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { model?: string }>(
      [
        ...models.map((model) => ({ label: plainText(model), model })),
        { label: vscode.l10n.t('Another model…'), alwaysShow: true },
      ],
      { ...box(), placeHolder: vscode.l10n.t('Which model? It must be able to call tools.') },
    );
    if (!choice || choice.model) return choice?.model;
  }
  const typed = await vscode.window.showInputBox({
    ...box(),
    placeHolder: vscode.l10n.t("The model's name"),
    prompt: fault,
  });
  return typed?.trim();
}
