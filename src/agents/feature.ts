import rolesPrompt from '../../prompts/layers/roles.md';
import { listed } from '../loop/prompt/prompt-builder.js';
import type { Feature } from '../runtime/feature.js';
import type { Subagents } from './subagent.js';
import { delegateTool } from './tools/delegate.js';
import { proposeTool } from './tools/propose.js';

/** Lets the model delegate. */
export function subagentsFeature(subagents: Subagents): Feature {
  const { roles } = subagents;
  return {
    tools: [delegateTool(subagents), proposeTool],
    async context(project) {
      await roles.load(project);
      const lines = roles.own.map(({ name, description }) => `${name}: ${description}`);
      return [{ topic: 'roles', layer: 'configuration', ...listed(rolesPrompt, lines) }];
    },
  };
}
