import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/write.md';
import { defineTool } from '../tool.js';
import { filePath } from './file-path.js';
import { saveText } from './save-text.js';

export const writeTool = defineTool({
  name: 'write',
  label: () => ({ icon: 'new-file', verb: l10n.t('Write'), opensFile: true }),
  description,
  schema: z.object({ path: filePath, content: z.string() }),
  argumentAdvice: 'It replaces the whole file. To add to a file or change part of it, use edit.',
  subject: ({ path }) => path,
  action: () => ({ kind: 'write' }),
  paths: ({ path }) => [path],

  async execute({ path, content }, { files }) {
    return saveText(await files.open(path), content);
  },
});
