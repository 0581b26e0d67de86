import * as z from 'zod';
import description from '../../../prompts/tools/goal.md';
import { Refusal } from '../../base/errors.js';
import { defineTool, type Tool } from '../../tools/tool.js';
import { limitsOf } from '../goal-options.js';
import type { RepairParts } from '../repair-loop.js';

export function goalTool({
  state,
  events,
  settings,
}: Pick<RepairParts, 'state' | 'events' | 'settings'>): Tool<{ text: string; command: string }> {
  return defineTool({
    name: 'goal',
    description,
    schema: z.object({ text: z.string().min(1), command: z.string().trim().min(1) }),
    subject: ({ command }) => command,
    action: ({ command }) => ({ kind: 'check', command, isUnseen: true }),

    execute({ text, command }) {
      if (state.active)
        throw new Refusal(`There is a goal already, and its command stays as it is: ${state.active.command}`);
      const goal = { text, command, origin: 'model' } as const;
      events.record({ type: 'goal-start', ...goal, resumed: false, ...limitsOf(settings.goal) });
      return Promise.resolve({ content: 'The goal is set. Do the work; the command is run when you are done.' });
    },
  });
}
