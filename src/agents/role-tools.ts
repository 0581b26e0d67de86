// The tools that a role's file names, in the words of Tiller, VS Code or Claude Code.
import { itemsOf, type parseFrontMatter } from '../loop/prompt/front-matter.js';
import type { Tool } from '../tools/tool.js';

const LOOKING = ['read', 'search', 'list'];
const EDITING = ['edit', 'write'];
const RUNNING = ['shell', 'process'];
const MCP = ['mcp_find', 'mcp_call'];

/** VS Code's tools, without the name of their set. A tool that only looks at the project gets Tiller's means to do that. */
const EDITOR_TOOLS: [names: string, tools: string[]][] = [
  ['readfile', ['read']],
  ['codebase usages findtestfiles', LOOKING],
  ['textsearch', ['search']],
  ['filesearch listdirectory', ['list']],
  ['editfiles editnotebook apply_patch', EDITING],
  ['createfile', ['write']],
  ['runcommands runinterminal runtasks runtask runtests createandruntask terminal terminalcommand', RUNNING],
  ['getterminaloutput', ['process']],
];
/** In a file for VS Code, these stand for sets of tools. Elsewhere they name one tool. */
const EDITOR_SETS = new Map(Object.entries({ search: LOOKING, edit: EDITING, execute: RUNNING, shell: RUNNING }));
/** Any other name before a slash is that of an MCP server. */
const BUILT_IN_SET = /^(read|search|edit|execute|web|vscode|agent|todo|browser|new|run\w+)\//;

/** Undefined for all tools. A name that means nothing stays as it is, and a list that cannot be read gives no tool. */
export function toolsOfRole(
  field: ReturnType<typeof parseFrontMatter>['field'],
  known: Tool[],
  isForEditor: boolean,
): string[] | undefined {
  const namesIn = (value: unknown): string[] =>
    // Claude Code narrows a tool in parentheses, as in Bash(git diff:*).
    itemsOf(value).flatMap(
      (item) =>
        item
          .toLowerCase()
          .replace(/\(.*\)/, '')
          .match(/[\w./*-]+/g) ?? [],
    );
  const resolve = (name: string): string[] => {
    const short = name.replace(BUILT_IN_SET, '');
    if (short.includes('/') || name.startsWith('mcp__')) return MCP;
    const set = short === '*' ? name.slice(0, -'/*'.length) : name;
    const meant =
      (isForEditor && EDITOR_SETS.get(set)) || EDITOR_TOOLS.find(([names]) => names.split(' ').includes(short))?.[1];
    const plain = short === '*' ? set : short;
    return meant ?? [known.find(({ aliases }) => aliases?.includes(plain))?.name ?? plain];
  };
  const listed = field('tools') === undefined ? ['*'] : namesIn(field('tools'));
  const excluded = namesIn(field('disallowedTools')).flatMap(resolve);
  if (listed.includes('*') && excluded.length === 0) return undefined;
  const allowed = listed.includes('*')
    ? known.flatMap(({ name, variantOf }) => variantOf ?? name)
    : listed.flatMap(resolve);
  // An edit quotes the file's text, so whoever edits must be able to read.
  if (isForEditor && allowed.includes('edit')) allowed.unshift('read');
  return [...new Set(allowed)].filter((name) => !excluded.includes(name));
}
