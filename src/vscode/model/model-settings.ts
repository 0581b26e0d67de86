import * as vscode from 'vscode';
import { serverFromEnvironment } from '../../model/environment.js';
import { EFFORTS, type Effort } from '../../protocol/effort.js';
import { isSameModel, modelConfigSchema, withEarlierSettings, type ModelConfig } from './model-config.js';

export type ModelPurpose = 'main' | 'fallback' | 'rival' | 'summary';

const FIELDS = modelConfigSchema.keyof().options;

/** A workspace's settings have no say in where requests go, or in what they may cost. */
export function userSetting(name: string): unknown {
  const { globalValue, defaultValue } = vscode.workspace.getConfiguration('tiller').inspect(name) ?? {};
  return globalValue ?? defaultValue;
}

/** The main model in the user's settings, else the one in the environment, which alone comes with its key. */
export function configuredModel(): { name: string; config: Record<string, unknown>; apiKey?: string } | undefined {
  const config = Object.fromEntries(FIELDS.map((field) => [field, userSetting(`model.${field}`)]));
  const name = typeof config.name === 'string' ? config.name.trim() : '';
  if (name) return { name, config };

  const { TILLER_MODEL } = process.env;
  if (!TILLER_MODEL) return undefined;
  const { baseURL, apiKey, api = config.api } = serverFromEnvironment(TILLER_MODEL);
  return {
    name: TILLER_MODEL,
    config: { ...config, name: TILLER_MODEL, baseUrl: baseURL, api, vendor: '' },
    apiKey,
  };
}

/** The main model's effort. Undefined leaves it to the model. */
export function configuredEffort(): Effort | undefined {
  return EFFORTS.find((effort) => effort === userSetting('model.effort'));
}

export function listSetting(name: string): unknown[] {
  return [userSetting(name) ?? []].flat();
}

/** `used` are earlier main models. A model keeps the settings that it had there, or that it has now. */
export async function saveModel(purpose: ModelPurpose, config: ModelConfig, used: ModelConfig[] = []): Promise<void> {
  const save = (name: string, value: unknown): Thenable<void> =>
    vscode.workspace.getConfiguration('tiller.model').update(name, value, vscode.ConfigurationTarget.Global);
  if (purpose === 'summary') return save('summaries', withEarlierSettings(config, listSetting('model.summaries')));
  if (purpose !== 'main') {
    const listed = listSetting(`model.${purpose}s`);
    const at = listed.findIndex((other) => isSameModel(other, config));
    return save(`${purpose}s`, listed.toSpliced(at < 0 ? listed.length : at, 1, withEarlierSettings(config, listed)));
  }
  // An effort that was chosen before any model is meant for the first one.
  const current = configuredModel()?.config ?? { name: config.name, effort: configuredEffort() };
  const whole = withEarlierSettings(config, [current, ...used]);
  // The name is saved last, since it activates the model.
  for (const field of FIELDS.toReversed())
    await save(field, whole[field] === 'auto' ? undefined : whole[field] || undefined);
  // The model takes over from an external agent.
  if (userSetting('agent.name'))
    await vscode.workspace
      .getConfiguration('tiller.agent')
      .update('name', undefined, vscode.ConfigurationTarget.Global);
}
