// The forms in which an agent lists its options. An entry that fits none is left out.
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import type { AgentOption } from '../protocol/events/external.js';
import { truncated } from '../protocol/truncate.js';

const MAX_DESCRIPTION_CHARACTERS = 160;

const about = { name: z.string(), description: z.string().transform(shortDescription).optional().catch(undefined) };
const choice = z.object({ value: z.string(), ...about });
const select = z
  .object({
    id: z.string(),
    name: z.string(),
    category: z.string().optional().catch(undefined),
    currentValue: z.string(),
    options: z.array(z.union([choice, z.object({ options: z.array(choice) })])),
  })
  .transform(({ currentValue: value, options, ...rest }): AgentOption => {
    return { ...rest, value, choices: options.flatMap((one) => ('options' in one ? one.options : one)) };
  });
const withOptions = z.object({ configOptions: z.array(z.unknown()) });
const withModes = z.object({
  modes: z.object({ currentModeId: z.string(), availableModes: z.array(z.object({ id: z.string(), ...about })) }),
});
const withModels = z.object({
  models: z.object({
    currentModelId: z.string(),
    availableModels: z.array(z.object({ modelId: z.string(), ...about })),
  }),
});

export function optionsIn(message: unknown): AgentOption[] {
  return (withOptions.safeParse(message).data?.configOptions ?? []).flatMap((one) => select.safeParse(one).data ?? []);
}

/** The modes and the models, as the protocol listed them before it had options. */
export function olderOptionsIn(message: unknown): AgentOption[] {
  const { modes } = withModes.safeParse(message).data ?? {};
  const { models } = withModels.safeParse(message).data ?? {};
  const options: AgentOption[] = [];
  if (modes) {
    const choices = modes.availableModes.map(({ id, ...rest }) => ({ value: id, ...rest }));
    options.push({ id: 'mode', name: l10n.t('Mode'), category: 'mode', value: modes.currentModeId, choices });
  }
  if (models) {
    const choices = models.availableModels.map(({ modelId, ...rest }) => ({ value: modelId, ...rest }));
    options.push({ id: 'model', name: l10n.t('Model'), category: 'model', value: models.currentModelId, choices });
  }
  return options;
}

export function shortDescription(description: string): string {
  return truncated(description.replace(/\s+/g, ' '), MAX_DESCRIPTION_CHARACTERS);
}
