import * as z from 'zod';
import { APIS, OPENAI_URL } from '../../model/servers.js';
import { EFFORTS } from '../../protocol/effort.js';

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

export function isSameModel(stored: unknown, config: ModelConfig): boolean {
  const other = modelConfigSchema.safeParse(stored).data;
  return other?.name === config.name && placeOf(other) === placeOf(config);
}

/**
 * A model that is set up again keeps its settings. On another server it keeps only its effort. Of the `stored` models,
 * the first that fits counts.
 */
export function withEarlierSettings(config: ModelConfig, stored: unknown[]): ModelConfig {
  const earlier = stored.flatMap((other) => modelConfigSchema.safeParse(other).data ?? []);
  const same = earlier.find((other) => isSameModel(other, config));
  const effort = earlier.find(({ name }) => name === config.name)?.effort;
  return { ...(same ?? (effort && { effort })), ...config };
}

function placeOf({ vendor, baseUrl }: ModelConfig): string {
  return vendor || (baseUrl || OPENAI_URL).replace(/\/+$/, '');
}
