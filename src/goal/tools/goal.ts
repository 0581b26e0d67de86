import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/goal.md';
import { Refusal } from '../../base/errors.js';
import { activeGoal } from '../../protocol/state/goal.js';
import type { ToolLabel } from '../../protocol/tool-label.js';
import type { AgentContext } from '../../runtime/agent-context.js';
import { defineTool, type Tool } from '../../tools/tool.js';
import { limitsOf } from '../goal-options.js';

export const goalLabel = (): ToolLabel => ({ icon: 'target', verb: l10n.t('Goal') });

export function goalTool({ log, config }: AgentContext): Tool<{ text: string; command: string }> {
  return defineTool({
    name: 'goal',
    label: goalLabel,
    description,
    schema: z.object({ text: z.string().min(1), command: z.string().trim().min(1) }),
    subject: ({ command }) => command,
    action: ({ command }) => ({ kind: 'check', command, isUnseen: true }),
    forSubagents: 'never',

    execute({ text, command }) {
      const active = activeGoal(log.state.goal);
      if (active) throw new Refusal(`There is a goal already, and its command stays as it is: ${active.command}`);
      const goal = { text, command, origin: 'model' } as const;
      log.record({ type: 'goal-start', ...goal, resumed: false, ...limitsOf(config.goal) });
      return Promise.resolve({ content: 'The goal is set. Do the work; the command is run when you are done.' });
    },
  });
}
