import * as z from 'zod';
import description from '../../../prompts/tools/checklist.md';
import { Refusal } from '../../base/errors.js';
import type { Events } from '../../protocol/events/events.js';
import { defineTool, type Tool } from '../../tools/tool.js';
import type { Workflow } from '../workflow.js';

const MAX_STEPS = 30;

const schema = z.object({ steps: z.array(z.string().trim().min(1)).optional(), done: z.number().min(0) });

export function checklistTool({
  workflow,
  events,
}: {
  workflow: Workflow;
  events: Events;
}): Tool<z.infer<typeof schema>> {
  return defineTool({
    name: 'checklist',
    description,
    schema,
    subject: () => '',
    action: () => ({ kind: 'read' }),
    runsAlone: true,

    execute(input) {
      const steps = input.steps?.length ? input.steps : workflow.checklist?.steps;
      if (!steps || steps.length > MAX_STEPS) throw new Refusal(`Give 1 to ${MAX_STEPS} steps.`, { fault: 'call' });
      const done = Math.min(Math.floor(input.done), steps.length);
      events.record({ type: 'checklist', steps, done });
      return Promise.resolve({ content: done < steps.length ? `Next: ${steps[done] ?? ''}` : 'All are done.' });
    },
  });
}
