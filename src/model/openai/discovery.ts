// What a server says of itself, for setting a model up. A run asks none of this.
import * as z from 'zod';
import { clientFor } from './client.js';
import { toModelError } from './errors.js';

export interface ServedModel {
  model: string;
  contextWindow: number | undefined;
}

const LIST_TIMEOUT_MS = 10_000;
const LOCAL_TIMEOUT_MS = 1500;

const size = z.number().positive().optional().catch(undefined);
/** OpenRouter, Groq and vLLM each have a name for the window. */
const modelList = z.object({
  data: z
    .array(z.object({ id: z.string(), context_length: size, context_window: size, max_model_len: size }))
    .nullable(),
});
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
  timeoutMs = LIST_TIMEOUT_MS,
): Promise<ServedModel[]> {
  try {
    const { data } = modelList.parse(
      await clientFor(baseURL, apiKey).get('/models', { signal: AbortSignal.timeout(timeoutMs) }),
    );
    return (data ?? [])
      .map((entry) => ({
        // Gemini lists its models under a prefix that its price list lacks.
        model: entry.id.replace(/^models\/(?=gemini)/, ''),
        contextWindow: entry.context_length ?? entry.context_window ?? entry.max_model_len,
      }))
      .sort((a, b) => a.model.localeCompare(b.model));
  } catch (error) {
    throw toModelError(error, { baseURL, model: '' }, apiKey);
  }
}

/** The servers that are running and need no key, with their models. */
export async function findServers(baseURLs: string[]): Promise<{ baseURL: string; models: ServedModel[] }[]> {
  const asked = baseURLs
    .filter(isServerUrl)
    .map(async (baseURL) => ({ baseURL, models: await listModels(baseURL, undefined, LOCAL_TIMEOUT_MS) }));
  return (await Promise.allSettled(asked)).flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
}

/** The window that a self-hosted server gives a model that it has loaded, which is often far less than the model's own. */
export async function loadedWindow(
  baseURL: string,
  model: string,
  apiKey: string | undefined,
): Promise<number | undefined> {
  const client = clientFor(baseURL.replace(/\/v1\/*$/, ''), apiKey);
  const ask = async (path: string): Promise<number | undefined> => {
    const info = localServerInfo.parse(await client.get(path, { signal: AbortSignal.timeout(LOCAL_TIMEOUT_MS) }));
    const names = [model, `${model}:latest`];
    const entry = (info.models ?? info.data)?.find(({ name, id }) => names.includes(name ?? id ?? ''));
    return info.default_generation_settings?.n_ctx ?? entry?.loaded_context_length ?? entry?.context_length;
  };
  return (await Promise.all(LOCAL_INFO_PATHS.map((path) => ask(path).catch(() => undefined)))).find(Boolean);
}
