import { ANTHROPIC_URL, familyTraits, OPENAI_URL, type Api } from './servers.js';

export interface EnvironmentServer {
  baseURL: string;
  /** The variable that the address came from, or would have. */
  variable: string;
  apiKey: string | undefined;
  api?: Api;
}

/** A key goes only to the server that the variables of its own vendor name. */
export function serverFromEnvironment(model: string, env = process.env): EnvironmentServer {
  const { OPENAI_BASE_URL, OPENAI_API_KEY, ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY } = env;
  if (!OPENAI_BASE_URL && familyTraits(model).nativeApi === 'anthropic') {
    const baseURL = ANTHROPIC_BASE_URL || ANTHROPIC_URL;
    return { baseURL, variable: 'ANTHROPIC_BASE_URL', apiKey: ANTHROPIC_API_KEY, api: 'anthropic' };
  }
  return { baseURL: OPENAI_BASE_URL || OPENAI_URL, variable: 'OPENAI_BASE_URL', apiKey: OPENAI_API_KEY };
}
