import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../prompts/tools/release.md';
import { defineTool } from './tool.js';

export const releaseTool = defineTool({
  name: 'release',
  label: () => ({ icon: 'debug-continue', verb: l10n.t('Release') }),
  description,
  schema: z.object({ numbers: z.array(z.number()).min(1) }),
  subject: ({ numbers }) => numbers.join(', '),
  // Each released call passes the guard itself.
  action: () => ({ kind: 'read' }),
  runsAlone: true,
  forSubagents: 'always',

  async execute({ numbers }, { release }) {
    const results: string[] = [];
    for (const number of [...new Set(numbers)].sort((a, b) => a - b))
      results.push(`Call ${number}: ${await release(number)}`);
    return { content: results.join('\n\n') };
  },
});
