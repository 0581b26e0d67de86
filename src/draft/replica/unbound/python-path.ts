// A Python environment outside the workspace, as conda and Poetry make, may have the user's own files installed.
import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import iconv from 'iconv-lite';
import { isWithin, realPathOnceMade } from '../../../base/absolute-paths.js';
import { unlessMissing } from '../../../base/errors.js';
import { editableFiles } from '../../../exec/python/editable.js';
import { environmentIn } from '../../../exec/python/environment.js';
import type { PathMap } from './path-map.js';

/** On Windows, a .pth file is in the machine's code page. */
const CODE_PAGES = ['cp1252', 'gbk', 'shiftjis', 'cp949', 'big5', 'cp1250', 'cp1251', 'cp1253', 'cp1254'];

interface Places {
  /** The workspace's copy. */
  cwd: string;
  /** A folder for this function's own files, which commands must be able to read. */
  folder: string;
  toCopy: PathMap;
}

/** An environment whose PYTHONPATH has Python import the draft. */
export function withDraftOnPythonPath(env: NodeJS.ProcessEnv, places: Places): NodeJS.ProcessEnv {
  const { cwd } = places;
  const active = env.VIRTUAL_ENV ?? env.CONDA_PREFIX;
  const prefixes = [active, environmentIn(cwd)?.prefix].flatMap((prefix) => (prefix ? realPathOnceMade(prefix) : []));
  const outside = [...new Set(prefixes)].filter((prefix) => !isWithin(cwd, prefix));
  if (prefixes.length > 0 && outside.length === 0) return env;

  const has = (file: string): boolean => fs.existsSync(path.join(cwd, file));
  const installed = outside.flatMap((prefix) => relocatedInstalls(prefix, places));
  const guessed = ['pyproject.toml', 'setup.py'].some(has) ? [has('src') ? path.join(cwd, 'src') : cwd] : [];
  const folders = installed.length > 0 ? installed : guessed;
  return folders.length === 0
    ? env
    : { ...env, PYTHONPATH: [...folders, env.PYTHONPATH].filter(Boolean).join(path.delimiter) };
}

/** A .pth file that lists the replica's folders. It keeps its encoding. */
export function relocateList(bytes: Buffer, toCopy: PathMap): Buffer {
  const encoding = encodingOf(bytes, toCopy);
  return encoding === 'utf8'
    ? toCopy.inFile(bytes)
    : iconv.encode(toCopy.inText(iconv.decode(bytes, encoding)), encoding);
}

/** Python imports a finder by its name, so a rewritten copy on PYTHONPATH takes the installed one's place. */
function relocatedInstalls(prefix: string, { folder, toCopy }: Places): string[] {
  const { lists, finders } = editableFiles(prefix);
  const lines = lists.flatMap(({ bytes }) => iconv.decode(bytes, encodingOf(bytes, toCopy)).split(/\r?\n/));
  const listed = lines.filter((line) => path.isAbsolute(line) && toCopy.inText(line) !== line);
  let hasFinders = false;
  for (const { name, bytes } of finders) {
    const moved = toCopy.inFile(bytes);
    if (moved === bytes) continue;
    hasFinders = true;
    const file = path.join(folder, name);
    fs.mkdirSync(folder, { recursive: true });
    if (!unlessMissing(() => fs.readFileSync(file))?.equals(moved)) fs.writeFileSync(file, moved);
  }
  return [...listed.map((line) => toCopy.inText(line)), ...(hasFinders ? [folder] : [])];
}

function encodingOf(bytes: Buffer, toCopy: PathMap): string {
  const names = (encoding: string): boolean => {
    const text = iconv.decode(bytes, encoding);
    return toCopy.inText(text) !== text && iconv.encode(text, encoding).equals(bytes);
  };
  // PyTorch saves its weights under the same ending.
  return isUtf8(bytes) || bytes.includes(0) ? 'utf8' : (CODE_PAGES.find(names) ?? 'utf8');
}
