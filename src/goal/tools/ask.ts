import * as z from 'zod';
import description from '../../../prompts/tools/ask.md';
import type { Events } from '../../protocol/events/events.js';
import type { Approvals } from '../../tools/approvals.js';
import { defineTool, type Tool } from '../../tools/tool.js';

/** The answer need not be one of the options. An empty one leaves the choice to the model. */
export type Ask = (question: { text: string; options?: string[] }) => string | Promise<string>;

export interface AskParts {
  approvals: Approvals;
  events: Events;
  settings: { ask?: Ask };
}

export function askTool({ approvals, events, settings }: AskParts): Tool<{ question: string; options?: string[] }> {
  return defineTool({
    name: 'ask',
    description,
    schema: z.object({ question: z.string().trim().min(1), options: z.array(z.string()).optional() }),
    subject: ({ question }) => question,
    action: () => ({ kind: 'read' }),
    asksUser: true,

    async execute({ question, options }, { signal }) {
      const answer = (await approvals.put(() => settings.ask?.({ text: question, options }), signal))?.trim() ?? '';
      events.record({ type: 'answer', question, answer });
      return {
        content: answer
          ? `The user answers: ${answer}`
          : 'There is no answer. Decide for yourself, and say what you assumed.',
      };
    },
  });
}
