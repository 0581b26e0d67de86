import * as z from 'zod';
import description from '../../../prompts/tools/propose.md';
import type { ProposedGoal } from '../../protocol/events/agents.js';
import { defineTool, type Tool } from '../../tools/tool.js';

const MAX_GOALS = 5;

const schema = z.object({
  goals: z.array(z.object({ text: z.string().trim().min(1), command: z.string().trim().optional() })),
});

export function proposeTool(onProposed: (goals: ProposedGoal[]) => void): Tool<z.infer<typeof schema>> {
  return defineTool({
    name: 'propose',
    description,
    schema,
    subject: () => '',
    action: () => ({ kind: 'read' }),

    execute({ goals }) {
      onProposed(goals.slice(0, MAX_GOALS).map(({ text, command }) => ({ text, command: command || undefined })));
      return Promise.resolve({ content: 'The user will see them. Now give your findings.' });
    },
  });
}
