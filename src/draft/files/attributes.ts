// How the user's .gitattributes say that a file is spelled in the work tree.
import fs from 'node:fs';
import path from 'node:path';
import iconv from 'iconv-lite';
import { orUndefined, Refusal } from '../../base/errors.js';
import { git } from '../../exec/git.js';
import { withLineFeeds } from './text/text-file.js';

const ENCODING = 'working-tree-encoding';
/** Git's names for UTF-16 with a byte order mark. For `UTF-16LE` and `UTF-16BE` it allows none. */
const MARKED: Record<string, string> = { utf16: 'utf16le', utf16lebom: 'utf16le', utf16bebom: 'utf16be' };

/** The encoding that the attributes give a file, if Tiller can write it. */
export async function declaredEncoding(root: string, file: string): Promise<string | undefined> {
  return knownEncoding((await attributesOf(root, file, /working-tree-encoding/)).get(ENCODING));
}

/** The text of a new file, with the line ends that the attributes ask for. */
export async function asDeclared(root: string, file: string, text: string): Promise<string> {
  const attributes = await attributesOf(root, file, /eol=|working-tree-encoding/);
  const encoding = attributes.get(ENCODING);
  if (encoding && !knownEncoding(encoding))
    throw new Refusal(`.gitattributes gives ${file} the encoding ${encoding}, which only a command can write.`);
  const eol = attributes.get('text') === 'unset' ? undefined : attributes.get('eol');
  if (eol === 'crlf') return withLineFeeds(text).replaceAll('\n', '\r\n');
  return eol === 'lf' ? withLineFeeds(text) : text;
}

function knownEncoding(name: string | undefined): string | undefined {
  if (name === undefined) return undefined;
  const plain = name.toLowerCase().replace(/[-_]/g, '');
  // Lines are encoded one by one, and each would get a mark.
  if (plain === 'utf32') return undefined;
  return MARKED[plain] ?? (iconv.encodingExists(name) ? plain.replace(/^utf(?=16)/, 'utf-') : undefined);
}

/** Git is asked only if a file of attributes above this one holds `wanted`, since every read and write comes here. */
async function attributesOf(root: string, file: string, wanted: RegExp): Promise<Map<string, string>> {
  const absolute = path.join(root, file);
  const folders = [path.dirname(absolute)];
  for (const folder of folders) if (path.dirname(folder) !== folder) folders.push(path.dirname(folder));
  const mentions = (folder: string): boolean =>
    ['.gitattributes', '.git/info/attributes'].some((name) => wanted.test(readText(path.join(folder, name))));
  // From the nearest folder, git finds the nested repository that the file is in.
  const cwd = folders.some(mentions) ? folders.find((folder) => fs.existsSync(folder)) : undefined;
  const names = ['text', 'eol', ENCODING];
  const output = cwd && (await git(cwd, 'check-attr', '-z', ...names, '--', path.relative(cwd, absolute)));
  const found = [...(output ?? '').matchAll(/[^\0]*\0([^\0]*)\0([^\0]*)\0/g)];
  const isGiven = (name: string, value: string): boolean =>
    name === 'text' || !/^(unspecified|unset|set|)$/.test(value);
  return new Map(found.flatMap(([, name = '', value = '']) => (isGiven(name, value) ? [[name, value] as const] : [])));
}

/** Like git, takes a file that cannot be read for an empty one. */
function readText(file: string): string {
  return fs.existsSync(file) ? (orUndefined(() => fs.readFileSync(file, 'latin1')) ?? '') : '';
}
