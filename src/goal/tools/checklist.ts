import * as z from 'zod';
import description from '../../../prompts/tools/checklist.md';
import { Refusal } from '../../base/errors.js';
import type { AgentLog } from '../../loop/agent-log.js';
import { defineTool, type Tool } from '../../tools/tool.js';

const MAX_STEPS = 30;

const schema = z.object({ steps: z.array(z.string().trim().min(1)).optional(), done: z.number().min(0) });

/** Other agents give each step with its status, in `todos` or `plan`. */
const todos = z.array(
  z.object({
    content: z.string().optional(),
    step: z.string().optional(),
    description: z.string().optional(),
    status: z.string(),
  }),
);

export function checklistTool(log: AgentLog): Tool<z.infer<typeof schema>> {
  return defineTool({
    name: 'checklist',
    aliases: ['todowrite', 'write_todos', 'update_plan'],
    description,
    schema,
    translate,
    subject: () => '',
    action: () => ({ kind: 'read' }),
    runsAlone: true,
    forSubagents: 'never',

    execute(input) {
      const steps = input.steps?.length ? input.steps : log.state.task.checklist?.steps;
      if (!steps || steps.length > MAX_STEPS) throw new Refusal(`Give 1 to ${MAX_STEPS} steps.`, { fault: 'call' });
      const done = Math.min(Math.floor(input.done), steps.length);
      log.record({ type: 'checklist', steps, done });
      return Promise.resolve({ content: done < steps.length ? `Next: ${steps[done] ?? ''}` : 'All are done.' });
    },
  });
}

/** A checklist has its finished steps first. */
function translate(given: Record<string, unknown>): Record<string, unknown> {
  const { data: all } = todos.safeParse(given.todos ?? given.plan);
  if (!all) return given;
  const finished = all.filter(({ status }) => status === 'completed');
  const open = all.filter(({ status }) => status !== 'completed' && status !== 'cancelled');
  return {
    steps: [...finished, ...open].map(({ content, step, description: text }) => content ?? step ?? text),
    done: finished.length,
  };
}
