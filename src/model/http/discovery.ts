// What a server says of itself, for setting a model up. A run asks none of this.
import * as z from 'zod';
import { getJson } from '../openai/client.js';
import { serverTraits, type Api } from '../servers.js';
import type { ServedModel } from './api-format.js';
import { toModelError } from './errors.js';
import { API_FORMATS } from './formats.js';
import { rootOf } from './request-parts.js';

const LIST_TIMEOUT_MS = 10_000;
const LOCAL_TIMEOUT_MS = 1500;

const size = z.number().positive().optional().catch(undefined);
const loaded = z.object({
  name: z.string().optional(),
  id: z.string().optional(),
  context_length: size,
  loaded_context_length: size,
});
const localServerInfo = z.object({
  models: z.array(loaded).optional(),
  data: z.array(loaded).optional(),
  default_generation_settings: z.object({ n_ctx: size }).optional(),
});
/** Where llama.cpp, Ollama and LM Studio tell the window that a model was loaded with. */
const LOCAL_INFO_PATHS = ['/props', '/api/ps', '/api/v0/models'];

/** An HTTP address without a password in it, since addresses are shown and logged. */
export function isServerUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return /^https?:$/.test(protocol) && !username && !password;
}

export async function listModels(
  baseURL: string,
  apiKey: string | undefined,
  { api, timeoutMs = LIST_TIMEOUT_MS }: { api?: Api; timeoutMs?: number } = {},
): Promise<ServedModel[]> {
  const connection = { baseURL, apiKey };
  const { api: usualApi, listPrefix = '' } = serverTraits(baseURL);
  try {
    const models = await API_FORMATS[api ?? usualApi].listModels(connection, AbortSignal.timeout(timeoutMs));
    return models
      .map(({ model, contextWindow }) => ({ model: model.replace(listPrefix, ''), contextWindow }))
      .sort((a, b) => a.model.localeCompare(b.model));
  } catch (error) {
    throw toModelError(error, connection, '');
  }
}

/** The servers that are running and need no key, with their models. */
export async function findServers(baseURLs: string[]): Promise<{ baseURL: string; models: ServedModel[] }[]> {
  const asked = baseURLs.filter(isServerUrl).map(async (baseURL) => ({
    baseURL,
    models: await listModels(baseURL, undefined, { timeoutMs: LOCAL_TIMEOUT_MS }),
  }));
  return (await Promise.allSettled(asked)).flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
}

/** The window that a self-hosted server gives a model that it has loaded, which is often far less than the model's own. */
export async function loadedWindow(
  baseURL: string,
  model: string,
  apiKey: string | undefined,
): Promise<number | undefined> {
  const connection = { baseURL: rootOf(baseURL), apiKey };
  const ask = async (path: string): Promise<number | undefined> => {
    const info = localServerInfo.parse(await getJson(connection, path, AbortSignal.timeout(LOCAL_TIMEOUT_MS)));
    const names = [model, `${model}:latest`];
    const entry = (info.models ?? info.data)?.find(({ name, id }) => names.includes(name ?? id ?? ''));
    return info.default_generation_settings?.n_ctx ?? entry?.loaded_context_length ?? entry?.context_length;
  };
  return (await Promise.all(LOCAL_INFO_PATHS.map((path) => ask(path).catch(() => undefined)))).find(Boolean);
}
