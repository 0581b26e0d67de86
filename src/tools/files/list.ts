import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/list.md';
import { filterPaced } from '../../draft/files/path-lists.js';
import { childOf } from '../../draft/files/paths.js';
import { forEachPaced } from '../../draft/files/walk.js';
import { defineTool } from '../tool.js';
import { globFilter, listFor } from './glob.js';

const MAX_PATHS = 300;

export const listTool = defineTool({
  name: 'list',
  aliases: ['glob', 'ls', 'list_dir', 'list_directory', 'file_search'],
  label: () => ({ icon: 'list-tree', verb: l10n.t('List') }),
  description,
  schema: z.object({ path: z.string().optional(), glob: z.string().optional() }),
  harmlessArguments: [
    'recursive',
    'limit',
    'max_results',
    'depth',
    'ignore',
    'respect_git_ignore',
    'file_filtering_options',
    'case_sensitive',
  ],
  subject: ({ path, glob }) => [path, glob].filter(Boolean).join(' ') || '.',
  action: () => ({ kind: 'read' }),
  isReadOnly: true,

  async execute({ path = '', glob }, { files, signal }) {
    const list = await listFor({ path, glob }, files, signal);
    const paths = await filterPaced(list.paths, globFilter(glob, list.from, files), signal);
    const lines = paths.length > MAX_PATHS ? await overview(paths, list.from) : paths;
    return { content: lines.join('\n') || 'No files.', display: { kind: 'count', count: paths.length } };
  },
});

/** For a large tree, its top level says more than its first few hundred files. */
async function overview(paths: string[], folder: string): Promise<string[]> {
  const counts = new Map<string, number>();
  await forEachPaced(paths, (file) => {
    const slash = file.indexOf('/', childOf(folder, '').length);
    const entry = slash < 0 ? file : file.slice(0, slash + 1);
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
  });
  const lines = [...counts.keys()].slice(0, MAX_PATHS).map((entry) => {
    const count = counts.get(entry) ?? 0;
    return entry.endsWith('/') ? `${entry} (${count} file${count === 1 ? '' : 's'})` : entry;
  });
  const shown = `${lines.length < counts.size ? `${lines.length} of the ${counts.size}` : 'the'} entries at the top`;
  return [
    ...lines,
    `[${paths.length} files are too many to list, so these are ${shown}. Give a narrower path or glob.]`,
  ];
}
