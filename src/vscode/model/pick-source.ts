import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { ServedModel } from '../../model/http/api-format.js';
import { findServers, isServerUrl } from '../../model/http/discovery.js';
import { SERVERS } from '../../model/servers.js';
import { plainText } from '../plain-text.js';
import type { ModelConfig } from './model-config.js';
import { configuredModel, listSetting } from './model-settings.js';
import { askRow, BACK } from './step-input.js';

/** A server with its key, or a vendor of the editor's, and the models that it offers. */
export interface Offer {
  place: Pick<ModelConfig, 'baseUrl' | 'vendor'>;
  apiKey?: string | undefined;
  models: (ServedModel & { label?: string })[];
  /** The server answered 404 when it was asked for its models. */
  isListMissing?: boolean;
}

/** A question of the set-up. `error` says why the user is asked again, and `note` what Tiller has found out. */
export type Question =
  | { ask: 'source' }
  | { ask: 'address' | 'key'; baseURL: string; error?: string | undefined }
  | { ask: 'model' | 'name'; offer: Offer; note?: string | undefined };

type Item = vscode.QuickPickItem & { next?: Question };
type OfferItem = vscode.QuickPickItem & { offer: Offer };

/** Another extension may be slow to name its models, and must not keep the user from the servers. */
const EDITOR_TIMEOUT_MS = 3000;

/** Sources that are ready come first: the editor's models, and servers that are running on this machine. */
export async function pickSource(title: string, active: string | undefined): Promise<Item | undefined> {
  const placeholder = vscode.l10n.t('Where does the model run?');
  const row = await askRow({ title, placeholder, rows: allItems(), active, isFirst: true });
  return row === BACK ? undefined : row;
}

export async function readySources(): Promise<OfferItem[]> {
  const late = sleep(EDITOR_TIMEOUT_MS, []);
  return (await Promise.all([Promise.race([editorItems(), late]), runningItems()])).flat();
}

async function allItems(): Promise<Item[]> {
  const ready = (await readySources()).map(({ offer, ...item }): Item => ({
    ...item,
    next: { ask: 'model', offer },
  }));
  const heading = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const current = configuredModel()?.config.baseUrl;
  const servers = SERVERS.map(({ name, baseURL }): [string, string] => [name, baseURL]);
  if (typeof current === 'string' && isServerUrl(current)) servers.unshift([vscode.l10n.t('Current server'), current]);
  return [
    ...(ready.length > 0 ? [heading(vscode.l10n.t('Ready to use')), ...ready] : []),
    heading(vscode.l10n.t('Servers')),
    ...servers.map(([label, baseURL]): Item => ({
      label,
      description: plainText(baseURL),
      next: { ask: baseURL.includes('<') ? 'address' : 'key', baseURL },
    })),
    {
      label: vscode.l10n.t('Another OpenAI-compatible server…'),
      alwaysShow: true,
      next: { ask: 'address', baseURL: '' },
    },
  ];
}

async function editorItems(): Promise<OfferItem[]> {
  const all = await vscode.lm.selectChatModels().then(undefined, (): vscode.LanguageModelChat[] => []);
  const modelsOf = (vendor: string): Offer['models'] =>
    all
      .filter((model) => model.vendor === vendor)
      .map(({ id, name, maxInputTokens }) => ({ model: id, label: name, contextWindow: maxInputTokens }));
  return [...new Set(all.map(({ vendor }) => vendor))].map((vendor) => ({
    label: vendor === 'copilot' ? 'GitHub Copilot' : plainText(vendor),
    description: vscode.l10n.t('in this editor, with no key'),
    offer: { place: { vendor }, models: modelsOf(vendor) },
  }));
}

async function runningItems(): Promise<OfferItem[]> {
  const found = await findServers(listSetting('model.localServers').map(String));
  return found.map(({ baseURL, models }) => ({
    label: SERVERS.find((server) => server.baseURL === baseURL)?.name ?? vscode.l10n.t('Local server'),
    description: vscode.l10n.t('running at {0}', plainText(baseURL)),
    offer: { place: { baseUrl: baseURL }, models },
  }));
}
