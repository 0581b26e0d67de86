import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/edit.md';
import { Refusal } from '../../base/errors.js';
import { withLineFeeds } from '../../draft/files/text/text-file.js';
import { isObject } from '../arguments.js';
import { defineTool } from '../tool.js';
import { filePath } from './file-path.js';
import { hasLineNumbers, withoutLineNumbers } from './line-numbers.js';
import { replaceText } from './replace-text.js';
import { saveText } from './save-text.js';

const oneEdit = z.object({ old_string: z.string(), new_string: z.string(), replace_all: z.boolean().optional() });
type Edit = z.infer<typeof oneEdit>;

const schema = z
  .object({
    path: filePath,
    ...oneEdit.partial().shape,
    edits: z.array(oneEdit).optional(),
    expected_replacements: z.int().min(1).optional(),
  })
  .refine(
    ({ old_string: from, new_string: to, edits = [] }) =>
      edits.length > 0 ? !from && !to : from !== undefined && to !== undefined,
    'Give either old_string and new_string, or edits',
  );
type Input = z.infer<typeof schema>;

export const editTool = defineTool({
  name: 'edit',
  aliases: ['multiedit', 'replace', 'str_replace', 'replace_string_in_file'],
  label: () => ({ icon: 'edit', verb: l10n.t('Edit'), opensFile: true }),
  description,
  schema,
  unlistedArguments: ['expected_replacements'],
  translate: ({ edits, ...rest }) => ({
    ...rest,
    ...(edits !== undefined && { edits: Array.isArray(edits) ? edits.filter(isFilledIn) : edits }),
  }),
  argumentAdvice: 'To pick one place, put more of the text around it into old_string.',
  subject: ({ path }) => path,
  action: () => ({ kind: 'write' }),
  paths: ({ path }) => [path],
  asSimpleCalls: (input) => editsIn(input).map((edit) => ({ name: 'edit', input: { path: input.path, ...edit } })),

  async execute(input, { files, signal }) {
    const edits = editsIn(input);
    const file = await files.open(input.path);
    if (!file.exists && edits[0]?.old_string !== '')
      throw new Refusal(
        `There is no file ${file.path}. ${(await files.namesakesOf(file.path, signal)) ?? 'Use write to create one.'}`,
        { fault: 'path' },
      );
    let { text } = file;
    for (const [index, edit] of edits.entries()) {
      try {
        text = applyEdit(text, edit, input.expected_replacements);
      } catch (error) {
        if (edits.length > 1 && error instanceof Refusal)
          error.message = `Edit ${index + 1} of ${edits.length} failed, so none was made. ${error.message}`;
        throw error;
      }
    }
    return saveText(file, text);
  },
});

/** Models that fill every argument give a list of one empty edit. */
function isFilledIn(edit: unknown): boolean {
  return !isObject(edit) || Object.values(edit).some(Boolean);
}

function editsIn({
  old_string = '',
  new_string = '',
  replace_all,
  edits = [],
  expected_replacements = 1,
}: Input): Edit[] {
  const everywhere = expected_replacements > 1 || replace_all;
  const all: Edit[] = edits.length > 0 ? edits : [{ old_string, new_string }];
  return all.map((edit) => (everywhere === undefined ? edit : { replace_all: everywhere, ...edit }));
}

function applyEdit(text: string, edit: Edit, expectedCount = 1): string {
  const from = withLineFeeds(edit.old_string);
  const to = withLineFeeds(edit.new_string);
  const everywhere = edit.replace_all ?? false;
  // Other agents create a file this way.
  if (from === '' && text === '') return to;
  if (from === '')
    throw new Refusal('old_string is empty. Quote the text to replace, or use write.', { fault: 'call' });

  const count = text.split(from).length - 1;
  if (expectedCount > 1 && count !== expectedCount)
    throw new Refusal(`old_string occurs ${count === 1 ? 'once' : `${count} times`}, and not ${expectedCount} times.`, {
      fault: 'match',
    });
  const isCopiedWithNumbers = count === 0 && hasLineNumbers(from) && withoutLineNumbers(from).trim() !== '';
  // In a table whose rows are numbered, the numbers are part of the text.
  return isCopiedWithNumbers && withoutLineNumbers(text) === text
    ? replaceText(text, withoutLineNumbers(from), withoutLineNumbers(to), everywhere)
    : replaceText(text, from, to, everywhere);
}
