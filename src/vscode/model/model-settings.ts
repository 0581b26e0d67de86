import * as vscode from 'vscode';
import * as z from 'zod';
import { serverFromEnvironment } from '../../model/environment.js';
import { APIS } from '../../model/servers.js';
import { EFFORTS, type Effort } from '../../protocol/effort.js';

const price = z.strictObject({
  input: z.number().min(0),
  output: z.number().min(0),
  cached: z.number().min(0).optional(),
});

/** A model as the settings name it: on a server, or with `vendor` one of the editor's own. */
export const modelConfigSchema = z.strictObject({
  name: z.string().trim().min(1),
  baseUrl: z.string().trim().optional(),
  vendor: z.string().trim().optional(),
  api: z.enum(['auto', ...APIS]).optional(),
  effort: z.enum(['auto', ...EFFORTS]).optional(),
  contextWindow: z.number().min(0).optional(),
  price: price.nullish(),
});

export type ModelConfig = z.infer<typeof modelConfigSchema>;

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

export async function saveModel(purpose: ModelPurpose, config: ModelConfig): Promise<void> {
  const save = (name: string, value: unknown): Thenable<void> =>
    vscode.workspace.getConfiguration('tiller.model').update(name, value, vscode.ConfigurationTarget.Global);
  if (purpose === 'summary') return save('summaries', config);
  if (purpose !== 'main') {
    const others = listSetting(`model.${purpose}s`).filter((other) => !isSameModel(other, config));
    return save(`${purpose}s`, [...others, config]);
  }
  // Earlier settings are kept only for the same model. The name is saved last, since it activates the model.
  const earlier = configuredModel()?.config;
  const whole = { ...(isSameModel(earlier, config) && earlier), ...config } as Record<string, unknown>;
  for (const field of FIELDS.toReversed())
    await save(field, whole[field] === 'auto' ? undefined : whole[field] || undefined);
}

export function isSameModel(stored: unknown, config: ModelConfig): boolean {
  const other = modelConfigSchema.safeParse(stored).data;
  return (['name', 'baseUrl', 'vendor'] as const).every((field) => (other?.[field] ?? '') === (config[field] ?? ''));
}
