import * as vscode from 'vscode';
import { messageOf } from '../../base/errors.js';
import type { ServedModel } from '../../model/http/api-format.js';
import { askAtBaseUrl, baseUrlIn, baseUrlsLike } from '../../model/http/base-url.js';
import { isServerUrl, listModels, loadedWindow } from '../../model/http/discovery.js';
import { callsTools } from '../../model/probe.js';
import { ModelError } from '../../model/provider.js';
import { OLLAMA_URL, serverTraits } from '../../model/servers.js';
import { plainText } from '../plain-text.js';
import type { ApiKeys } from './api-keys.js';
import type { ModelConfig } from './model-config.js';
import { saveModel, type ModelPurpose } from './model-settings.js';
import { pickSource, type Offer, type Question } from './pick-source.js';
import { providerFor } from './providers.js';
import { askRow, askText, BACK, type Reply } from './step-input.js';

/** Each step knows what the earlier ones found. An error sends the user back to the question that can fix it. */
type Step = Question | { ask: 'nothing'; config: ModelConfig; apiKey: string | undefined };

const ORDER: Question['ask'][] = ['source', 'address', 'key', 'model', 'name'];

/** In a smaller window, the prompt and one file hardly fit. */
const SMALL_WINDOW = 8000;

/** What the user has typed, by the box that it was typed into. It outlasts a closed set-up, until a model is saved. */
const typed = new Map<string, string>();

/** Asks for a server, its key and a model, and tests the model with a tool call. Nothing is saved before the test. */
export class ModelSetUp {
  private readonly title: string;
  /** The labels of the rows that were picked last. */
  private source: string | undefined;
  private model: string | undefined;

  /** `used` are the earlier main models, with their settings. */
  constructor(
    private readonly keys: ApiKeys,
    private readonly purpose: ModelPurpose,
    private readonly used: ModelConfig[] = [],
  ) {
    const titles = {
      main: vscode.l10n.t('Set Up Model'),
      fallback: vscode.l10n.t('Add a Fallback Model'),
      rival: vscode.l10n.t('Add a Comparison Model'),
      summary: vscode.l10n.t('Set Up a Model for Summaries'),
    };
    this.title = titles[purpose];
  }

  /** Skips the questions that `offer` and `model` already answer. */
  async run(offer?: Offer, model?: string): Promise<void> {
    let earlier: Question[] = [{ ask: 'source' }];
    let step: Step | undefined = offer ? { ask: 'model', offer } : { ask: 'source' };
    const served = offer?.models.find((candidate) => candidate.model === model);
    if (offer && served) step = await this.tryModel({ ask: 'model', offer }, served);
    while (step && step.ask !== 'nothing') {
      const place = ORDER.indexOf(step.ask);
      earlier = earlier.filter(({ ask }) => ORDER.indexOf(ask) < place);
      const next: Reply<Step> = await this.ask(step);
      if (next !== BACK) earlier.push('error' in step ? { ...step, error: undefined } : step);
      step = next === BACK ? earlier.at(-1) : next;
    }
    if (!step) return;
    const { config, apiKey } = step;
    if (config.baseUrl) await this.keys.set(config.baseUrl, apiKey);
    await saveModel(this.purpose, config, this.used);
    typed.clear();
    announce(config, this.purpose);
  }

  private ask(question: Question): Promise<Reply<Step>> {
    switch (question.ask) {
      case 'source':
        return this.askSource();
      case 'address':
        return this.askAddress(question.baseURL, question.error);
      case 'key':
        return this.askKey(question.baseURL, question.error);
      case 'model':
        return this.askModel(question.offer, question.note);
      case 'name':
        return this.askName(question.offer, question.note);
    }
  }

  private async askSource(): Promise<Reply<Step>> {
    const row = await pickSource(this.title, this.source);
    this.source = row?.label;
    return row?.next;
  }

  private async askAddress(proposed: string, error: string | undefined): Promise<Reply<Step>> {
    const box = `address of ${this.source ?? ''}`;
    const value = (error === undefined ? typed.get(box) : undefined) ?? proposed;
    const address = await askText({
      title: this.title,
      value,
      onType: (text) => typed.set(box, text),
      valueSelection: value.includes('<') ? [value.indexOf('<'), value.indexOf('>') + 1] : [value.length, value.length],
      placeholder: vscode.l10n.t('Base URL, such as {0}', OLLAMA_URL),
      prompt: vscode.l10n.t("The server's address. Tiller adds /v1 if the server needs it."),
      error,
      validate: (text) =>
        isServerUrl(baseUrlIn(text))
          ? undefined
          : vscode.l10n.t('Type an HTTP address, such as {0}. The next step asks for the key.', OLLAMA_URL),
    });
    return typeof address === 'string' ? { ask: 'key', baseURL: baseUrlIn(address) } : address;
  }

  /** A key that was typed for one origin is never offered for another. */
  private async askKey(baseURL: string, error: string | undefined): Promise<Reply<Step>> {
    const { origin } = new URL(baseURL);
    const box = `key for ${origin}`;
    const stored = await Promise.all(baseUrlsLike(baseURL).map((url) => this.keys.get(url)));
    const key = await askText({
      title: this.title,
      password: true,
      value: typed.get(box) ?? stored.find(Boolean),
      onType: (text) => typed.set(box, text),
      placeholder: vscode.l10n.t('API key, or nothing if the server needs none'),
      prompt: vscode.l10n.t("It is kept in the editor's secret storage and sent only to {0}.", plainText(origin)),
      error,
      validate: (text) =>
        /^[!-~]*$/.test(text) ? undefined : vscode.l10n.t('A key has no spaces and only ASCII characters.'),
    });
    return typeof key === 'string' ? tryServer(baseURL, key || undefined) : key;
  }

  private async askModel(offer: Offer, note: string | undefined): Promise<Reply<Step>> {
    let filter = '';
    const listed = offer.models.map((served) => ({ label: plainText(served.label ?? served.model), served }));
    const another = offer.place.vendor ? [] : [{ label: vscode.l10n.t('Another model…'), alwaysShow: true }];
    const row = await askRow<vscode.QuickPickItem & { served?: ServedModel }>({
      title: this.title,
      placeholder: vscode.l10n.t('Which model? It must be able to call tools.'),
      prompt: note,
      rows: [...listed, ...another],
      active: this.model,
      onType: (text) => (filter = text.trim()),
    });
    if (row === BACK || row === undefined) return row;
    this.model = row.label;
    if (row.served) return this.tryModel({ ask: 'model', offer, note }, row.served);
    if (filter) typed.set('name', filter);
    return { ask: 'name', offer };
  }

  private async askName(offer: Offer, note: string | undefined): Promise<Reply<Step>> {
    const name = await askText({
      title: this.title,
      value: typed.get('name'),
      onType: (text) => typed.set('name', text),
      placeholder: vscode.l10n.t("The model's name"),
      prompt: note,
      validate: (text) => (text ? undefined : vscode.l10n.t('Type the name that the server knows the model by.')),
    });
    return typeof name === 'string'
      ? this.tryModel({ ask: 'name', offer, note }, { model: name, contextWindow: undefined })
      : name;
  }

  /** Unless the model is taken or its key is refused, the user is back at the question that they came `from`. */
  private async tryModel(
    from: Question & { offer: Offer },
    { model: name, contextWindow }: ServedModel,
  ): Promise<Step> {
    const { place, apiKey } = from.offer;
    const cancelled = new AbortController();
    const test = (baseUrl?: string): Promise<boolean> =>
      callsTools(providerFor({ name, ...place, baseUrl, contextWindow }, apiKey), cancelled.signal);
    const title = vscode.l10n.t('Asking {0} for a tool call…', plainText(name));
    const found = await withProgress(title, cancelled, async () =>
      place.baseUrl
        ? askAtBaseUrl(place.baseUrl, test)
        : test().then(
            (value) => ({ baseURL: undefined, value }),
            (error: unknown) => ({ baseURL: undefined, error }),
          ),
    );
    if (cancelled.signal.aborted) return from;

    const { baseURL } = found;
    if ('error' in found) {
      const problem = messageOf(found.error);
      if (baseURL && found.error instanceof ModelError && found.error.fault === 'key')
        return { ask: 'key', baseURL, error: plainText(problem) };
      const isMissing = found.error instanceof ModelError && found.error.fault === 'not-found';
      // A server that has neither a list of models nor this one is most likely at another path.
      const toAddress = baseURL && isMissing && from.offer.isListMissing;
      const choice = await askAfterFailure(name, problem, toAddress ? vscode.l10n.t('Change Address') : undefined);
      if (choice === 'mend' && toAddress) return { ask: 'address', baseURL, error: plainText(problem) };
      if (choice !== 'save') return from;
    } else if (!found.value && this.purpose !== 'summary') {
      const problem = vscode.l10n.t('It answered, but made no tool call. Tiller cannot work without them.');
      if ((await askAfterFailure(name, problem)) !== 'save') return from;
    }
    // A local server knows the window only now that the test has made it load the model.
    const loaded = baseURL?.startsWith('http:') ? await loadedWindow(baseURL, name, apiKey) : undefined;
    const window = loaded ?? contextWindow;
    const config = { name, ...place, ...(baseURL && { baseUrl: baseURL }), ...(window && { contextWindow: window }) };
    return { ask: 'nothing', config, apiKey };
  }
}

/** The first button is the default one, and saves nothing. */
async function askAfterFailure(
  model: string,
  detail: string,
  mend = vscode.l10n.t('Choose Another'),
): Promise<'mend' | 'save' | undefined> {
  const save = vscode.l10n.t('Save Anyway');
  const message = vscode.l10n.t('{0} did not pass the test.', model);
  const chosen = await vscode.window.showWarningMessage(message, { modal: true, detail }, mend, save);
  return chosen === undefined ? undefined : chosen === save ? 'save' : 'mend';
}

async function tryServer(given: string, apiKey: string | undefined): Promise<Step> {
  const title = vscode.l10n.t('Asking {0} for its models…', plainText(given));
  const found = await withProgress(title, undefined, () => askAtBaseUrl(given, (url) => listModels(url, apiKey)));
  const { baseURL } = found;
  const offer = { place: { baseUrl: baseURL }, apiKey, models: [] };
  if ('value' in found) {
    if (serverTraits(baseURL).hasDeployments)
      return { ask: 'name', offer, note: vscode.l10n.t('On Azure, this is the name of your deployment.') };
    const note = baseURL === given ? undefined : vscode.l10n.t('Tiller found the API at {0}.', plainText(baseURL));
    return { ask: found.value.length > 0 ? 'model' : 'name', offer: { ...offer, models: found.value }, note };
  }

  const { error } = found;
  const problem = plainText(messageOf(error));
  if (error instanceof ModelError && error.fault === 'unreachable')
    return { ask: 'address', baseURL: given, error: problem };
  // A key may be good for chat and still not be allowed to list models.
  if (error instanceof ModelError && error.fault === 'key' && error.response.status !== 403)
    return { ask: 'key', baseURL, error: problem };
  const isListMissing = error instanceof ModelError && error.response.status === 404;
  const note = isListMissing
    ? vscode.l10n.t('{0} has no list of models (404). If the address is wrong, go back.', plainText(baseURL))
    : vscode.l10n.t('{0} does not list its models.', plainText(baseURL));
  return { ask: 'name', offer: { ...offer, isListMissing }, note };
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
