import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/ask.md';
import type { ToolLabel } from '../../protocol/tool-label.js';
import type { AgentContext } from '../../runtime/agent-context.js';
import { defineTool, type Tool } from '../../tools/tool.js';

export const askLabel = (): ToolLabel => ({ icon: 'question', verb: l10n.t('Ask') });

export const ASK_TOOL = 'ask';

export function askTool({ approvals, log }: AgentContext): Tool<{ question: string; options?: string[] }> {
  return defineTool({
    name: ASK_TOOL,
    label: askLabel,
    description,
    schema: z.object({ question: z.string().trim().min(1), options: z.array(z.string()).optional() }),
    subject: ({ question }) => question,
    action: () => ({ kind: 'read' }),
    asksUser: true,
    forSubagents: 'never',

    async execute({ question, options }, { signal }) {
      const given = await approvals.put((user, over) => user.ask?.({ text: question, options }, over), signal);
      const answer = given?.trim() ?? '';
      log.record({ type: 'answer', question, answer });
      return {
        content: answer
          ? `The user answers: ${answer}`
          : 'There is no answer. Decide for yourself, and say what you assumed.',
      };
    },
  });
}
