import * as vscode from 'vscode';
import { messageOf } from '../../base/errors.js';
import type { ServedModel } from '../../model/http/api-format.js';
import { isServerUrl, listModels, loadedWindow } from '../../model/http/discovery.js';
import { callsTools } from '../../model/probe.js';
import { ModelError } from '../../model/provider.js';
import { OLLAMA_URL, serverTraits } from '../../model/servers.js';
import { plainText } from '../plain-text.js';
import type { ApiKeys } from './api-keys.js';
import { saveModel, type ModelConfig, type ModelPurpose } from './model-settings.js';
import { pickSource, type Offer, type Question } from './pick-source.js';
import { providerFor } from './providers.js';

/** Each step knows what the earlier ones found. An error sends the user back to the question that can fix it. */
type Step = Question | { ask: 'nothing'; config: ModelConfig; apiKey: string | undefined };

/** In a smaller window, the prompt and one file hardly fit. */
const SMALL_WINDOW = 8000;

/** Asks for a server, its key and a model, and tests the model with a tool call. Nothing is saved before the test. */
export class ModelSetUp {
  private readonly box: { title: string; ignoreFocusOut: true };

  constructor(
    private readonly keys: ApiKeys,
    private readonly purpose: ModelPurpose,
  ) {
    const titles = {
      main: vscode.l10n.t('Set Up Model'),
      fallback: vscode.l10n.t('Add a Fallback Model'),
      rival: vscode.l10n.t('Add a Comparison Model'),
      summary: vscode.l10n.t('Set Up a Model for Summaries'),
    };
    this.box = { title: titles[purpose], ignoreFocusOut: true };
  }

  /** Skips the questions that `offer` and `model` already answer. */
  async run(offer?: Offer, model?: string): Promise<void> {
    let step: Step | undefined = offer ? { ask: 'model', offer } : await pickSource(this.box.title);
    const served = offer?.models.find((candidate) => candidate.model === model);
    if (offer && served) step = await this.tryModel(offer, configFor(served.model, offer, served));
    while (step && step.ask !== 'nothing') {
      if (step.ask === 'model') step = await this.askModel(step.offer, step.error);
      else if (step.ask === 'address') step = await this.askAddress(step.baseURL, step.error);
      else step = await this.askKey(step.baseURL, step.error);
    }
    if (!step) return;
    const { config, apiKey } = step;
    if (config.baseUrl) await this.keys.set(config.baseUrl, apiKey);
    await saveModel(this.purpose, config);
    announce(config, this.purpose);
  }

  private async askAddress(baseURL: string, problem: string | undefined): Promise<Step | undefined> {
    const typed = await vscode.window.showInputBox({
      ...this.box,
      value: baseURL,
      valueSelection: baseURL.includes('<') ? [baseURL.indexOf('<'), baseURL.indexOf('>') + 1] : undefined,
      placeHolder: vscode.l10n.t('Base URL, such as {0}', OLLAMA_URL),
      prompt: problem ?? vscode.l10n.t("The server's base URL: the part before /chat/completions."),
      validateInput: (text) =>
        isServerUrl(text.trim())
          ? undefined
          : vscode.l10n.t("The server's base URL must start with http:// or https:// and hold no password."),
    });
    return typed
      ? { ask: 'key', baseURL: typed.trim().replace(/(\/chat\/completions|\/responses)?\/*$/, '') }
      : undefined;
  }

  private async askKey(baseURL: string, problem: string | undefined): Promise<Step | undefined> {
    const typed = await vscode.window.showInputBox({
      ...this.box,
      password: true,
      value: await this.keys.get(baseURL),
      placeHolder: vscode.l10n.t('API key, or nothing if the server needs none'),
      prompt:
        problem ?? vscode.l10n.t("It is kept in the editor's secret storage and sent only to {0}.", plainText(baseURL)),
      validateInput: (text) =>
        /^[!-~]*$/.test(text.trim()) ? undefined : vscode.l10n.t('A key has no spaces and only ASCII characters.'),
    });
    return typed === undefined ? undefined : tryServer(baseURL, typed.trim() || undefined);
  }

  private async askModel(offer: Offer, problem: string | undefined): Promise<Step | undefined> {
    const items = offer.models.map((served) => ({ label: plainText(served.label ?? served.model), served }));
    const another = offer.place.vendor ? [] : [{ label: vscode.l10n.t('Another model…'), alwaysShow: true }];
    const placeHolder = vscode.l10n.t('Which model? It must be able to call tools.');
    const rows: (vscode.QuickPickItem & { served?: ServedModel })[] = [...items, ...another];
    const choice = items.length > 0 ? await vscode.window.showQuickPick(rows, { ...this.box, placeHolder }) : rows[0];
    if (!choice) return undefined;
    const { served } = choice;
    const nameBox = { ...this.box, placeHolder: vscode.l10n.t("The model's name"), prompt: problem };
    const name = served?.model ?? (await vscode.window.showInputBox(nameBox))?.trim();
    return name ? this.tryModel(offer, configFor(name, offer, served)) : undefined;
  }

  private async tryModel(offer: Offer, config: ModelConfig): Promise<Step | undefined> {
    const { apiKey } = offer;
    const { name, baseUrl } = config;
    let problem: string | undefined;
    const cancelled = new AbortController();
    try {
      const title = vscode.l10n.t('Asking {0} for a tool call…', plainText(name));
      const hasCalled = await withProgress(title, cancelled, () =>
        callsTools(providerFor(config, apiKey), cancelled.signal),
      );
      if (!hasCalled && this.purpose !== 'summary')
        problem = vscode.l10n.t('It answered, but made no tool call. Tiller cannot work without them.');
    } catch (error) {
      if (cancelled.signal.aborted) return undefined;
      problem = messageOf(error);
      if (baseUrl && error instanceof ModelError && error.fault === 'key')
        return { ask: 'key', baseURL: baseUrl, error: plainText(problem) };
    }

    if (problem !== undefined) {
      const another = vscode.l10n.t('Choose Another');
      const anyway = vscode.l10n.t('Save Anyway');
      const message = vscode.l10n.t('{0} did not pass the test.', name);
      const choice = await vscode.window.showWarningMessage(message, { modal: true, detail: problem }, another, anyway);
      if (choice !== anyway) return choice === another ? { ask: 'model', offer } : undefined;
    }
    // A local server knows the window only now that the test has made it load the model.
    const contextWindow = baseUrl?.startsWith('http:') ? await loadedWindow(baseUrl, name, apiKey) : undefined;
    return { ask: 'nothing', config: { ...config, ...(contextWindow && { contextWindow }) }, apiKey };
  }
}

function configFor(name: string, { place }: Offer, served: ServedModel | undefined): ModelConfig {
  return { name, ...place, ...(served?.contextWindow && { contextWindow: served.contextWindow }) };
}

async function tryServer(baseURL: string, apiKey: string | undefined): Promise<Step> {
  const offer = { place: { baseUrl: baseURL }, apiKey, models: [] };
  try {
    const title = vscode.l10n.t('Asking {0} for its models…', plainText(baseURL));
    const models = await withProgress(title, undefined, () => listModels(baseURL, apiKey));
    if (!serverTraits(baseURL).hasDeployments) return { ask: 'model', offer: { ...offer, models } };
    return { ask: 'model', offer, error: vscode.l10n.t('On Azure, this is the name of your deployment.') };
  } catch (error) {
    const problem = plainText(messageOf(error));
    if (error instanceof ModelError && error.fault === 'unreachable')
      return { ask: 'address', baseURL, error: problem };
    // A key may be good for chat and still not be allowed to list models.
    if (error instanceof ModelError && error.fault === 'key' && error.response.status !== 403)
      return { ask: 'key', baseURL, error: problem };
    return { ask: 'model', offer, error: vscode.l10n.t('{0} does not list its models.', plainText(baseURL)) };
  }
}

function withProgress<T>(title: string, canceller: AbortController | undefined, work: () => Promise<T>): Thenable<T> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: canceller !== undefined };
  return vscode.window.withProgress(options, (_, token) => {
    token.onCancellationRequested(() => canceller?.abort());
    return work();
  });
}

/** A new main model shows in the chat, and needs no notice unless something is amiss. */
function announce({ name, contextWindow = Infinity }: ModelConfig, purpose: ModelPurpose): void {
  const { showInformationMessage: inform, showWarningMessage: warn } = vscode.window;
  const model = plainText(name);
  if (contextWindow < SMALL_WINDOW) {
    void warn(
      vscode.l10n.t(
        "{0} has a window of only {1} tokens. Raise the server's context length to 16,000 or more, then set the model up again.",
        model,
        contextWindow,
      ),
    );
  } else if (purpose === 'fallback') void inform(vscode.l10n.t('Tiller now falls back on {0}.', model));
  else if (purpose === 'rival') void inform(vscode.l10n.t('{0} now takes part in comparisons.', model));
  else if (purpose === 'summary') void inform(vscode.l10n.t('Tiller now writes its summaries with {0}.', model));
}
