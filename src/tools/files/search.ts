import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/search.md';
import { Refusal } from '../../base/errors.js';
import { globsOfType, type Match, type Query } from '../../exec/ripgrep.js';
import { escapeRegExp } from '../../text/patterns.js';
import { defineTool } from '../tool.js';
import { searchWithCaseHint } from './case-hint.js';
import { globFilter, listFor } from './glob.js';

const MAX_MATCHES = 100;
const MAX_FILES = 300;
const MAX_LINES = 400;
const MAX_COUNTED = 20_000;
/** Far fewer than `MAX_LINES`, so that a result always reaches its match. */
const MAX_CONTEXT = 100;

const lineCount = z.number().min(0).optional();
const schema = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  glob: z.string().optional(),
  ignore_case: z.boolean().optional(),
  context: lineCount,
  files_only: z.boolean().optional(),
  before: lineCount,
  after: lineCount,
  limit: z.int().min(1).optional(),
  offset: z.int().min(0).optional(),
  exclude: z.string().optional(),
  type: z.string().optional(),
  literal: z.boolean().optional(),
  multiline: z.boolean().optional(),
  output_mode: z.enum(['content', 'files_with_matches', 'count']).optional(),
});
type Input = z.infer<typeof schema>;
type Mode = NonNullable<Input['output_mode']>;

export const searchTool = defineTool({
  name: 'search',
  aliases: ['grep', 'grep_search', 'search_file_content'],
  label: () => ({ icon: 'search', verb: l10n.t('Search'), counts: 'matches' }),
  description,
  schema,
  unlistedArguments: ['before', 'after', 'limit', 'offset', 'exclude', 'type', 'literal', 'multiline', 'output_mode'],
  translate: ({ case_sensitive: isCaseSensitive, isRegexp, ...rest }) => ({
    ...(isCaseSensitive === false && { ignore_case: true }),
    ...(isRegexp === false && { literal: true }),
    ...rest,
  }),
  harmlessArguments: ['max_matches_per_file', '-n', '-o'],
  argumentAdvice: 'To choose files, set glob, as in "*.ts" or "!*.md".',
  subject: ({ pattern }) => pattern,
  action: () => ({ kind: 'read' }),
  isReadOnly: true,

  async execute(input, { files, signal }) {
    const mode = input.files_only ? 'files_with_matches' : (input.output_mode ?? 'content');
    const query = queryOf(input, mode);
    const hasContext = Boolean(query.before || query.after);
    const most = { content: hasContext ? MAX_LINES : MAX_MATCHES, files_with_matches: MAX_FILES, count: MAX_COUNTED }[
      mode
    ];
    const limit = mode === 'count' || hasContext ? most : Math.min(input.limit ?? most, most);

    const skipped = mode === 'count' ? 0 : Math.min(input.offset ?? 0, MAX_COUNTED);

    const list = await listFor(input, files, signal);
    const wanted = [input.glob, await globOfType(input.type)].map((glob) => globFilter(glob, list.from, files));
    const isExcluded = input.exclude ? globFilter(input.exclude, list.from, files) : () => false;
    const filter = (file: string): boolean => wanted.every((takes) => takes(file)) && !isExcluded(file);
    const { found, hasOtherCase } = await searchWithCaseHint(list, query, { filter, limit: skipped + limit + 1 });
    const matches = found.slice(skipped, skipped + limit);
    const lines = linesFor(matches, mode, hasContext);
    if (found.length > skipped + limit)
      lines.push(
        `[These are ${skipped ? 'the next' : 'the first'} ${limit} ${hasContext ? 'lines' : 'matches'}. Narrow the search for the rest.]`,
      );
    const none = hasOtherCase ? 'No matches. With ignore_case there are some.' : 'No matches.';
    const count = matches.filter(({ isContext }) => !isContext).length;
    return { content: lines.join('\n') || none, display: { kind: 'count', count } };
  },
});

function queryOf(
  { pattern, literal, ignore_case: ignoresCase, multiline, context = 0, ...input }: Input,
  mode: Mode,
): Query {
  const near = (lines = 0): number => (mode === 'content' ? Math.min(Math.floor(lines || context), MAX_CONTEXT) : 0);
  return {
    pattern: literal ? escapeRegExp(pattern) : pattern,
    ignoresCase,
    isMultiline: multiline,
    before: near(input.before),
    after: near(input.after),
    isOnePerFile: mode === 'files_with_matches',
  };
}

async function globOfType(type = ''): Promise<string | undefined> {
  const globs = type ? await globsOfType(type) : [];
  if (!globs) throw new Refusal(`There is no type of file "${type}". Set glob, as in "*.ts".`, { fault: 'call' });
  return globs.length > 1 ? `{${globs.join(',')}}` : globs[0];
}

/** In the forms that ripgrep prints. */
function linesFor(matches: Match[], mode: Mode, hasContext: boolean): string[] {
  const counts = new Map<string, number>();
  for (const { path } of matches) counts.set(path, (counts.get(path) ?? 0) + 1);
  if (mode === 'files_with_matches') return [...counts.keys()];
  if (mode === 'count') return [...counts].map(([path, count]) => `${path}:${count}`);
  return matches.flatMap(({ path, line, text, isContext }, index) => {
    const last = matches[index - 1];
    const startsGroup = hasContext && last !== undefined && (last.path !== path || last.line !== line - 1);
    return [...(startsGroup ? ['--'] : []), [path, line, text].join(isContext ? '-' : ':')];
  });
}
