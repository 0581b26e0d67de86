import * as vscode from 'vscode';

export interface ModelChoice {
  baseURL: string;
  model: string;
  /** Only the environment's model comes with its key. */
  apiKey?: string;
}

export const OPENAI_URL = 'https://api.openai.com/v1';

/** The model in the user's own settings, else the one in the environment. A workspace's settings have no say. */
export function configuredModel(): ModelChoice | undefined {
  const setting = (name: string): string | undefined =>
    vscode.workspace.getConfiguration('tiller.model').inspect<string>(name)?.globalValue?.trim();
  const model = setting('name');
  if (model) return { baseURL: setting('baseUrl') || OPENAI_URL, model };

  const { TILLER_MODEL, OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
  return TILLER_MODEL
    ? { baseURL: OPENAI_BASE_URL || OPENAI_URL, model: TILLER_MODEL, apiKey: OPENAI_API_KEY }
    : undefined;
}

export async function saveModel({ baseURL, model }: ModelChoice): Promise<void> {
  const settings = vscode.workspace.getConfiguration('tiller.model');
  await settings.update('baseUrl', baseURL, vscode.ConfigurationTarget.Global);
  await settings.update('name', model, vscode.ConfigurationTarget.Global);
}
