import rolesPrompt from '../../prompts/layers/roles.md';
import { listed } from '../loop/prompt/prompt-builder.js';
import type { Feature } from '../runtime/feature.js';
import type { Subagents } from './subagent.js';
import { delegateTool } from './tools/delegate.js';
import { proposeTool } from './tools/propose.js';

/** Lets the model delegate, and passes the user's steers on to the sub-agents that do its work. */
export function subagentsFeature(subagents: Subagents): Feature {
  const { pool, roles } = subagents;
  return {
    tools: [delegateTool(subagents), proposeTool],
    async context(project) {
      await roles.load(project);
      const lines = roles.own.map(({ name, description }) => `${name}: ${description}`);
      return [{ topic: 'roles', layer: 'configuration', ...listed(rolesPrompt, lines) }];
    },
    onEvent(event) {
      if (event.type === 'queued' && event.queued.kind === 'steer') pool.share(event.queued);
    },
    dispose: () => pool.dispose(),
  };
}
