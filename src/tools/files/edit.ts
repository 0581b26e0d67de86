import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/edit.md';
import { Refusal } from '../../base/errors.js';
import { withLineFeeds } from '../../draft/files/text-file.js';
import { defineTool } from '../tool.js';
import { filePath } from './file-path.js';
import { replaceText } from './replace-text.js';
import { saveText } from './save-text.js';

export const editTool = defineTool({
  name: 'edit',
  aliases: ['multiedit'],
  label: () => ({ icon: 'edit', verb: l10n.t('Edit'), opensFile: true }),
  description,
  schema: z.object({
    path: filePath,
    old_string: z.string().min(1),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
  argumentAdvice: 'To pick one place, put more of the text around it into old_string. Make one call for each change.',
  subject: ({ path }) => path,
  action: () => ({ kind: 'write' }),
  paths: ({ path }) => [path],

  async execute({ path, old_string: from, new_string: to, replace_all: everywhere = false }, { files, signal }) {
    const file = await files.open(path);
    if (!file.exists)
      throw new Refusal(
        `There is no file ${file.path}. ${(await files.namesakesOf(file.path, signal)) ?? 'Use write to create one.'}`,
        { fault: 'path' },
      );
    return saveText(file, replaceText(file.text, withLineFeeds(from), withLineFeeds(to), everywhere));
  },
});
