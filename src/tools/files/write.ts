import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/write.md';
import { Refusal } from '../../base/errors.js';
import { defineTool } from '../tool.js';
import { filePath } from './file-path.js';
import { hasLineNumbers, withoutLineNumbers } from './line-numbers.js';
import { saveText } from './save-text.js';

export const writeTool = defineTool({
  name: 'write',
  aliases: ['write_file', 'create_file'],
  label: () => ({ icon: 'new-file', verb: l10n.t('Write'), opensFile: true }),
  description,
  schema: z.object({ path: filePath, content: z.string() }),
  argumentAdvice: 'It replaces the whole file. To add to a file or change part of it, use edit.',
  subject: ({ path }) => path,
  action: () => ({ kind: 'write' }),
  paths: ({ path }) => [path],

  async execute({ path, content }, { files }) {
    const file = await files.open(path);
    const firstLine = withoutLineNumbers(content.split('\n', 1).join(''));
    if (firstLine !== '' && file.text.startsWith(firstLine) && hasLineNumbers(content) && !hasLineNumbers(file.text))
      throw new Refusal(
        'content has the line numbers that read shows. They are not part of the file, so leave them out.',
      );
    return saveText(file, content);
  },
});
