import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/propose.md';
import type { ToolLabel } from '../../protocol/tool-label.js';
import { defineTool } from '../../tools/tool.js';

export const proposeLabel = (): ToolLabel => ({ icon: 'target', verb: l10n.t('Propose') });

const schema = z.object({
  goals: z.array(z.object({ text: z.string().trim().min(1), command: z.string().trim().optional() })),
});

/** `explore.ts` reads the goals from the call. */
export const proposeTool = defineTool({
  name: 'propose',
  label: proposeLabel,
  description,
  schema,
  subject: () => '',
  action: () => ({ kind: 'read' }),
  forSubagents: 'on-request',
  execute: () => Promise.resolve({ content: 'The user will see them. Now give your findings.' }),
});
