import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/search.md';
import { defineTool } from '../tool.js';
import { globFilter } from './glob.js';

const MAX_MATCHES = 100;

export const searchTool = defineTool({
  name: 'search',
  aliases: ['grep'],
  label: () => ({ icon: 'search', verb: l10n.t('Search'), counts: 'matches' }),
  description,
  schema: z.object({ pattern: z.string().min(1), path: z.string().optional(), glob: z.string().optional() }),
  harmlessArguments: ['context', '-A', '-B', '-C', '-n', 'output_mode', 'head_limit', 'limit', 'max_results'],
  argumentAdvice: 'To ignore case, start the pattern with (?i). To choose files, set glob, as in "*.ts" or "!*.md".',
  subject: ({ pattern }) => pattern,
  action: () => ({ kind: 'read' }),
  isReadOnly: true,

  async execute({ pattern, path = '', glob }, { files, signal }) {
    const list = await files.list(path, signal);
    const matches = await list.search(pattern, { filter: globFilter(glob, list.from), limit: MAX_MATCHES + 1 });
    const lines = matches.slice(0, MAX_MATCHES).map((match) => `${match.path}:${match.line}:${match.text}`);
    const display = { kind: 'count', count: lines.length } as const;
    if (matches.length > MAX_MATCHES)
      lines.push(`[These are the first ${MAX_MATCHES} matches. Narrow the search for the rest.]`);
    return { content: lines.join('\n') || 'No matches.', display };
  },
});
