import type * as vscode from 'vscode';

/** API keys, each stored for one address, so that changing the address never sends a key to another server. */
export class ApiKeys {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  async get(baseURL: string): Promise<string | undefined> {
    return this.secrets.get(nameFor(baseURL));
  }

  async set(baseURL: string, key: string | undefined): Promise<void> {
    await (key ? this.secrets.store(nameFor(baseURL), key) : this.secrets.delete(nameFor(baseURL)));
  }
}

function nameFor(baseURL: string): string {
  return `key for ${baseURL.replace(/\/+$/, '')}`;
}
