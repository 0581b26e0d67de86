// A filter that encrypts, such as git-crypt, needs a key that no command gets. In a replica a script takes its place,
// and looks up what the real filter made of each version.
import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import type { Setting } from '../../../exec/git-config.js';
import { blobId, gitList, gitOutput } from '../../../exec/git.js';
import { singleQuoted } from '../../../platform/posix/shells.js';
import type { History } from './history.js';
import type { GitSource } from './source.js';

const ENCRYPTS = /crypt|\b(sops|age|gpg|vault|strongbox)\b/i;

/** Content that the real filter has never seen is stored as it is, after a mark. It stays in the replica. */
const SCRIPT = `mark='not encrypted in the draft'
input=$(mktemp) || exit 1
trap 'rm -f "$input"' EXIT
cat > "$input"
known="$(dirname "$0")/$1/$(git hash-object --no-filters --stdin < "$input")"
if [ -f "$known" ]; then cat "$known"
elif [ ! -s "$input" ]; then :
elif [ "$1" = clean ]; then echo "$mark"; cat "$input"
elif [ "$(head -n 1 "$input" | tr -d '\\000')" = "$mark" ]; then tail -n +2 "$input"
else echo "This version of $2 is encrypted, and the draft has no key." >&2; exit 1
fi
`;

export function encryptingFilters({ settings }: GitSource): string[] {
  const names = settings.flatMap(({ setting: [key, value] }) => {
    const name = /^filter\.(.*)\.(smudge|process)$/.exec(key)?.[1];
    if (name === undefined || !value) return [];
    return ENCRYPTS.test(`${name} ${path.basename(value.split(' ')[0] ?? '')}`) ? name : [];
  });
  return [...new Set(names)];
}

/** `folder` is where commands see what `recordFilters` wrote. */
export function keylessSettings(names: string[], folder: string): Setting[] {
  const script = singleQuoted(path.join(folder, 'filter.sh')).replaceAll('%', '%%');
  return names.flatMap((name): Setting[] => [
    [`filter.${name}.clean`, `sh ${script} clean %f`],
    [`filter.${name}.smudge`, `sh ${script} smudge %f`],
    [`filter.${name}.required`, 'true'],
    [`diff.${name}.textconv`, 'cat'],
  ]);
}

/** Runs the real filters, in the user's repository, on the versions that are new. */
export async function recordFilters(
  names: string[],
  folder: string,
  { source, history, signal }: { source: GitSource; history: History; signal: AbortSignal },
): Promise<void> {
  const { store, watched, index, secretBlobs } = history;
  const call = { cwd: source.workTree, signal };
  const at = (table: 'clean' | 'smudge', id: string): string => path.join(folder, table, id);
  for (const table of ['clean', 'smudge']) fs.mkdirSync(path.join(folder, table), { recursive: true });
  fs.writeFileSync(path.join(folder, 'filter.sh'), SCRIPT);

  for (const id of secretBlobs) fs.rmSync(at('smudge', id), { force: true });

  const input = [[...new Set(watched.values())].map((file) => `${file}\0`).join('')];
  const fields = await gitList({ ...call, input }, 'check-attr', '-z', '--stdin', 'filter');
  const filtered = new Set(fields.filter((_, place) => place % 3 === 0 && names.includes(fields[place + 2] ?? '')));
  const ids = [...watched].filter(([, file]) => filtered.has(file)).map(([id]) => id);
  const blobs = (await store.inSource(ids)).filter(({ type }) => type === 'blob');
  const unknown = blobs.filter(({ id }) => !fs.existsSync(at('smudge', id)));
  await pLimit(4).map(unknown, async ({ id }) => {
    const smudged = gitOutput(call, 'cat-file', '--filters', `--path=${watched.get(id)}`, id);
    // The user's own git cannot open this version either, as after a change of key.
    const plain = await smudged.catch(() => signal.throwIfAborted());
    if (plain) writeWhole(at('smudge', id), plain);
  });

  // The same content may have been encrypted in several ways. It is unchanged only in the way that the index has.
  const inIndex = new Set(index.map(({ id }) => id));
  const idOf = (file: string): string => blobId(source.objectFormat, fs.readFileSync(file));
  for (const { id } of blobs.filter((blob) => fs.existsSync(at('smudge', blob.id)))) {
    const entry = at('clean', idOf(at('smudge', id)));
    const isRight = fs.existsSync(entry) && (!inIndex.has(id) || idOf(entry) === id);
    if (!isRight) writeWhole(entry, await gitOutput(call, 'cat-file', 'blob', id));
  }
}

function writeWhole(file: string, bytes: Buffer): void {
  fs.writeFileSync(`${file}.new`, bytes);
  fs.renameSync(`${file}.new`, file);
}
