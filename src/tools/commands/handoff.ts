import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/handoff.md';
import { describeEnd } from '../../exec/run-process.js';
import { abridged } from '../../text/abridge.js';
import { defineTool } from '../tool.js';

export const HANDOFF_TIMEOUT_MS = 600_000;
const MAX_PATHS_NAMED = 20;

export const handoffTool = defineTool({
  name: 'handoff',
  label: () => ({ icon: 'debug-console', verb: l10n.t('In your workspace'), followsOutput: true }),
  description,
  schema: z.object({ command: z.string().min(1) }),
  subject: ({ command }) => command,
  action: ({ command }) => ({ kind: 'handoff', command }),
  forSubagents: 'never',

  async execute({ command }, { commands, files, signal }) {
    const unseen = await files.notOnDisk();
    const { end, output } = await commands.runInWorkspace(command, { timeoutMs: HANDOFF_TIMEOUT_MS, signal });
    const lines = [
      output.trimEnd(),
      `[${describeEnd(end)}, in the user's real workspace]`,
      unseen.length > 0 &&
        `[It did not see the changes that are still pending or unsaved in: ${abridged(unseen, MAX_PATHS_NAMED).join(', ')}]`,
    ];
    return { content: lines.filter(Boolean).join('\n'), display: { kind: 'exit', end, output } };
  },
});
