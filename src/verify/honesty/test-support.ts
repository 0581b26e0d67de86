// Files that belong to the tests though their paths do not show it, such as a table of cases beside the code.
import path from 'node:path';
import type { FileChange } from '../../draft/changes/file-change.js';
import { listInThread } from '../../draft/thread/list-in-thread.js';
import { ripgrep } from '../../exec/ripgrep.js';
import { escapeRegExp } from '../../text/patterns.js';
import { isProductPath } from '../check/parse-check.js';
import { textOf } from '../hunk-text.js';
import { isTestPath } from './paths.js';

const DATA = /\.(jsonl?|ya?ml|[ct]sv|txt|xml|html|md|out|dat)$/;
const MANIFEST = /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|requirements[^/]*\.txt|readme\.md)$/i;
const ASSERTS =
  /['"](node:)?(assert(\/strict)?|test)['"]|['"](chai|vitest)['"]|^\s*(import|from) +(pytest|unittest)\b/m;
const MAX_FILES = 20;
const MAX_MENTIONS = 500;

/** The changed files that hold data or assertions, and that only the user's tests refer to. */
export async function testSupportAmong(changes: FileChange[], root: string, signal: AbortSignal): Promise<Set<string>> {
  const candidates = changes
    .filter(({ path: file, base }) => base && !isTestPath(file) && !MANIFEST.test(file))
    .filter((change) => DATA.test(change.path) || (!isProductPath(change.path) && asserts(change)))
    .slice(0, MAX_FILES);
  const support = new Set<string>();
  if (candidates.length === 0) return support;

  const { files } = await listInThread({ root, from: '', withIgnored: false }, signal);
  const code = files.filter((file) => !DATA.test(file) || file.endsWith('package.json'));
  for (const { path: file } of candidates) {
    const naming = async (word: string, after = '\\b'): Promise<string[]> => {
      const pattern = `(^|\\W)${escapeRegExp(word)}${after}`;
      const found = word ? await ripgrep({ pattern }, code, { cwd: root, limit: MAX_MENTIONS, signal }) : [];
      return found.map((match) => match.path).filter((other) => other !== file);
    };
    const { base, name, dir } = path.posix.parse(file);
    // Data is often read by the folder. A package's own folder is named by its manifest, which reads nothing.
    const byFolder = async (): Promise<string[]> =>
      (await naming(path.posix.basename(dir), `[/'"]`)).filter((other) => !MANIFEST.test(other));
    const users = DATA.test(file) ? [...(await naming(base)), ...(await byFolder())] : await naming(name);
    if (users.length > 0 && users.every(isTestPath)) support.add(file);
  }
  return support;
}

/** Python's `assert` is common in product code too, so it counts only where the draft removes one. */
function asserts({ base, draft }: FileChange): boolean {
  const before = textOf(base);
  const after = textOf(draft);
  return (
    ASSERTS.test(before) || (before.match(/^[ \t]*assert .*/gm) ?? []).some((line) => !after.includes(line.trim()))
  );
}
