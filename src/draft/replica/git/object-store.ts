import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { formatSettings, type Setting } from '../../../exec/git-config.js';
import { gitList, gitOutput, type GitCall } from '../../../exec/git.js';
import { forEachPaced, unlessUnreadable } from '../../files/walk.js';
import { readPinned } from '../tree-files.js';
import { indexOf, PackIndex, packsIn } from './pack-index.js';
import type { GitSource } from './source.js';

const NOTE = 'This file may hold secrets, so its content is closed to you.\n';
const NOTE_OBJECT = Buffer.from(`blob ${NOTE.length}\0${NOTE}`);
const MIN_LINKED_BYTES = 2 ** 20;
const MAX_LINKED_PACKS = 8;

/** Whether a file is the note that git checks out in place of a secret file. Such a note is never staged. */
export function isSecretPlaceholder(absolute: string, stats: fs.Stats): boolean {
  // Git may have changed its line end.
  const mayBe = stats.isFile() && [NOTE.length, NOTE.length + 1].includes(stats.size);
  const text = mayBe ? unlessUnreadable(() => readPinned(absolute).toString('latin1')) : undefined;
  return text?.replace('\r', '') === NOTE;
}

export interface GitObject {
  id: string;
  type: string;
  size: number;
}

/**
 * A bare repository of Tiller's, which holds copies of the user's objects. Git runs here to read theirs as well, since
 * in their repository it would write temporary packs, and fetch what a partial clone lacks.
 */
export class ObjectStore {
  private readonly objects: string;
  /** Holds a note under the id of each secret blob. Git refuses to commit an index whose blobs are missing. */
  private readonly notes: string;
  readonly noteId: string;

  constructor(
    readonly folder: string,
    private readonly source: GitSource,
    private readonly signal: AbortSignal,
  ) {
    this.objects = path.join(folder, 'objects');
    this.notes = path.join(folder, 'notes');
    this.noteId = createHash(source.objectFormat).update(NOTE_OBJECT).digest('hex');
  }

  get packCount(): number {
    return packsIn(this.objects).length;
  }

  /** The folders of objects that a replica's git borrows. */
  get alternates(): string[] {
    return [this.objects, this.notes];
  }

  /** Replaces the store with an empty one. */
  create(): void {
    createBareRepository(this.folder, this.source.objectFormat, [['uploadpack.allowfilter', 'true']]);
    fs.mkdirSync(this.notes);
  }

  async largePacksInSource(): Promise<PackIndex[]> {
    const large = this.source.objects
      .flatMap(packsIn)
      .map((pack) => ({ pack, size: fs.statSync(pack, { throwIfNoEntry: false })?.size ?? 0 }))
      .filter(({ size }) => size >= MIN_LINKED_BYTES)
      .sort((one, other) => other.size - one.size);
    const indexes = await Promise.all(large.slice(0, MAX_LINKED_PACKS).map(({ pack }) => PackIndex.of(pack)));
    return indexes.filter((index) => index !== undefined);
  }

  /** Whether a hard link to one of the user's packs could be made. It cannot from another disk. */
  link({ pack }: PackIndex): boolean {
    const target = path.join(this.objects, 'pack', path.basename(pack));
    try {
      fs.linkSync(pack, target);
      fs.linkSync(indexOf(pack), indexOf(target));
      return true;
    } catch {
      for (const file of [target, indexOf(target)]) fs.rmSync(file, { force: true });
      return false;
    }
  }

  /** Looks objects up in the user's repository. Missing objects are left out. */
  inSource(ids: Iterable<string>): Promise<GitObject[]> {
    return this.lookUp(this.call(true), ids);
  }

  /** Looks objects up in this store. Missing objects are left out. */
  held(ids: Iterable<string>): Promise<GitObject[]> {
    return this.lookUp(this.call(false), ids);
  }

  /** The content of some of the user's blobs, each after a line that describes it. */
  async read(ids: string[]): Promise<string> {
    return (await gitOutput({ ...this.call(true), input: [asLines(ids)] }, 'cat-file', '--batch')).toString('latin1');
  }

  /** Copies the objects that `input` names, one on each line. Deltas are reused, and no new ones are sought. */
  async add(input: AsyncIterable<string>): Promise<void> {
    const flags = ['--quiet', '--window=0', '--compression=1', '--delta-base-offset', '--non-empty'];
    await gitOutput({ ...this.call(true), input }, 'pack-objects', ...flags, 'objects/pack/pack');
    const isPartial = this.source.settings.some(({ setting: [key] }) => /\.(promisor|partialclone)$/.test(key));
    for (const pack of isPartial ? packsIn(this.objects) : []) fs.writeFileSync(pack.replace(/pack$/, 'promisor'), '');
  }

  /** Git prefers a packed object, so a note does no harm to a blob that is copied later. */
  addNotes(ids: Iterable<string>): Promise<void> {
    const bytes = deflateSync(NOTE_OBJECT);
    const add = (id: string): void => {
      const file = path.join(this.notes, id.slice(0, 2), id.slice(2));
      if (fs.existsSync(file)) return;
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, bytes);
    };
    return forEachPaced([this.noteId, ...ids], add, this.signal);
  }

  private async lookUp(call: GitCall, ids: Iterable<string>): Promise<GitObject[]> {
    const input = asLines(ids);
    const lines = input ? await gitList({ ...call, input: [input] }, 'cat-file', '--batch-check', '--buffer') : [];
    return lines.flatMap((line) => {
      const [id = '', type = '', size] = line.split(' ');
      return size === undefined ? [] : { id, type, size: Number(size) };
    });
  }

  private call(seesSource: boolean): GitCall {
    const alternates = seesSource ? this.source.objects.map((folder) => JSON.stringify(folder)) : [];
    const env = { GIT_DIR: this.folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.join(path.delimiter) };
    return { cwd: this.folder, env, signal: this.signal };
  }
}

/** Takes the place of whatever is in `folder`. Unlike `git init`, it heeds no template and no default of the user's. */
export function createBareRepository(folder: string, objectFormat: string, more: Setting[]): void {
  fs.rmSync(folder, { recursive: true, force: true });
  for (const name of ['objects/pack', 'objects/info', 'refs'])
    fs.mkdirSync(path.join(folder, name), { recursive: true });
  const format: Setting[] = objectFormat === 'sha1' ? [] : [['extensions.objectformat', objectFormat]];
  const settings: Setting[] = [['core.repositoryformatversion', '1'], ['core.bare', 'true'], ...format, ...more];
  fs.writeFileSync(path.join(folder, 'config'), formatSettings(settings));
  fs.writeFileSync(path.join(folder, 'HEAD'), 'ref: refs/heads/main\n');
}

export function asLines(items: Iterable<string>): string {
  return [...items].map((item) => `${item}\n`).join('');
}
