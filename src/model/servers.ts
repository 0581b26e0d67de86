// What differs from one server, or one family of models, to the next. No other file names a host or a model.
import type { Effort } from '../protocol/effort.js';

export const APIS = ['chat', 'responses', 'anthropic', 'ollama'] as const;
export type Api = (typeof APIS)[number];

/** The fields of a Chat Completions request that can carry an effort. */
export type EffortField = 'reasoning_effort' | 'reasoning' | 'thinking' | 'chat_template_kwargs';

export interface ServerTraits {
  api: Api;
  effortFields: EffortField[];
  /** Sent when the user has chosen no effort. */
  defaultEffort?: Effort;
  /** The models that cache a prompt only when the request has `cache_control`. */
  cachesOnRequest?: RegExp;
  /** Fields that each reply in the history must have, even if another model wrote it. */
  replyFields?: Record<string, unknown>;
  /** The `extra_content` that stands in for a signature on another model's call. */
  unsignedCall?: unknown;
  /** The model list puts this before names that requests and prices use without it. */
  listPrefix?: RegExp;
  /** Requests name a deployment, and the model list has only what could be deployed. */
  hasDeployments?: boolean;
}

interface Server extends Partial<ServerTraits> {
  name: string;
  /** A part in angle brackets is the user's to fill in. */
  baseURL: string;
  /** Matches the host and port. */
  host?: RegExp;
}

export const OPENAI_URL = 'https://api.openai.com/v1';
export const ANTHROPIC_URL = 'https://api.anthropic.com/v1';
export const OLLAMA_URL = 'http://localhost:11434/v1';

/** Self-hosted servers run on any host. Each reads one of these two fields, and ignores or refuses the other. */
const ANY_SERVER: ServerTraits = { api: 'chat', effortFields: ['reasoning_effort', 'chat_template_kwargs'] };

export const SERVERS: Server[] = [
  {
    name: 'OpenAI',
    baseURL: OPENAI_URL,
    host: /(^|\.)api\.openai\.com$/,
    api: 'responses',
    effortFields: ['reasoning_effort'],
  },
  { name: 'Anthropic', baseURL: ANTHROPIC_URL, host: /^api\.anthropic\.com$/, api: 'anthropic' },
  {
    name: 'Gemini',
    baseURL: 'https://generativelanguage.googleapis.com/v1beta/openai',
    host: /^generativelanguage\.googleapis\.com$/,
    effortFields: ['reasoning_effort'],
    unsignedCall: { google: { thought_signature: 'skip_thought_signature_validator' } },
    listPrefix: /^models\/(?=gemini)/,
  },
  {
    name: 'Azure',
    baseURL: 'https://<resource>.openai.azure.com/openai/v1',
    host: /\.(openai|services\.ai|cognitiveservices)\.azure\.com$/,
    api: 'responses',
    effortFields: ['reasoning_effort'],
    // A deployment's name does not tell its family.
    defaultEffort: 'medium',
    hasDeployments: true,
  },
  {
    name: 'OpenRouter',
    baseURL: 'https://openrouter.ai/api/v1',
    host: /^openrouter\.ai$/,
    effortFields: ['reasoning'],
    cachesOnRequest: /anthropic\//,
  },
  {
    name: 'DeepSeek',
    baseURL: 'https://api.deepseek.com/v1',
    host: /^api\.deepseek\.com$/,
    effortFields: ['thinking', 'reasoning_effort'],
    replyFields: { reasoning_content: '' },
  },
  { name: 'Hunyuan', baseURL: 'https://api.hunyuan.cloud.tencent.com/v1' },
  { name: 'Ollama', baseURL: OLLAMA_URL, host: /:11434$/, api: 'ollama' },
  { name: 'LM Studio', baseURL: 'http://localhost:1234/v1' },
  { name: 'llama.cpp', baseURL: 'http://localhost:8080/v1' },
];

export interface FingerprintTraits {
  /** The server has a better API of its own. */
  nativeApi?: Api;
  /** The server reads calls only as far as the model's chat template describes them, and leaves the others as text. */
  leavesCallsInText?: boolean;
}

/** A self-hosted server can be on any address. It shows what it is by the `system_fingerprint` of its replies. */
const FINGERPRINTS: [RegExp, FingerprintTraits][] = [
  [/^fp_ollama$/, { nativeApi: 'ollama' }],
  // llama.cpp gives its build number and commit.
  [/^b\d+-\w+$/, { leavesCallsInText: true }],
];

export interface FamilyTraits {
  /** The model reasons only if it is sent an effort. */
  defaultEffort?: Effort;
  /** The API of the model's maker, for a model that is named without a server. */
  nativeApi?: Api;
  /** The model was trained to edit files with `apply_patch`. */
  writesPatches?: boolean;
  /** The model sends `{}` for an argument that is an object without listed properties. */
  needsListedProperties?: boolean;
  /** The model is a router that chooses by the text of the last message, and fails if that has none. */
  routesByLastText?: boolean;
}

const FAMILIES: [RegExp, FamilyTraits][] = [
  [/\bgpt-[5-9]|\bcodex\b/i, { defaultEffort: 'medium', writesPatches: true }],
  [/\bgpt-(4\.1|oss)/i, { writesPatches: true }],
  [/^claude-/i, { nativeApi: 'anthropic' }],
  [/\bgemini\b/i, { needsListedProperties: true }],
  [/^auto$/, { routesByLastText: true }],
];

export function serverTraits(baseURL: string): ServerTraits {
  const { host } = new URL(baseURL);
  return { ...ANY_SERVER, ...SERVERS.find((server) => server.host?.test(host)) };
}

/** The path of the API on a known host. */
export function usualPathOn(baseURL: string): string | undefined {
  const { host } = new URL(baseURL);
  const known = SERVERS.find((server) => server.host?.test(host) ?? server.baseURL.includes(`//${host}/`));
  return known?.baseURL.replace(/^\w+:\/\/[^/]+/, '');
}

export function fingerprintTraits(fingerprint: string): FingerprintTraits {
  return FINGERPRINTS.find(([pattern]) => pattern.test(fingerprint))?.[1] ?? {};
}

export function familyTraits(model: string): FamilyTraits {
  return FAMILIES.find(([name]) => name.test(model))?.[1] ?? {};
}
