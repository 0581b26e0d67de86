// What the requests to every model server have in common.

/** For the SDKs, whose own time limits and retries are turned off. */
export const SDK_OPTIONS = { apiKey: 'sent by fetch', timeout: 2 ** 31 - 1, maxRetries: 0, logLevel: 'off' } as const;

/** Used in place of an SDK's headers, which take keys from the environment that must not reach another vendor's server. */
export function headersWith(apiKey: string | undefined): Record<string, string> {
  return {
    'content-type': 'application/json',
    'user-agent': 'tiller',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
}

/** Settings and presets hold a server's address with `/v1`, which Anthropic's and Ollama's own paths do not follow. */
export function rootOf(baseURL: string): string {
  return baseURL.replace(/(\/v1)?\/*$/, '');
}
