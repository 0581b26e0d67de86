import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isWithin } from '../../../base/absolute-paths.js';
import { Refusal } from '../../../base/errors.js';
import { sha256 } from '../../../base/hash.js';
import { realPaths } from '../../../exec/sandbox/hidden.js';
import { overlap, pathWithin } from '../../files/paths.js';
import { removeTree } from '../reset.js';
import type { SecretAccess } from '../secrets/secret-filter.js';
import { isPackage } from './declared-packages.js';
import { LinkedFolder, type OutsideChange } from './linked-folder.js';
import type { PathPair } from './path-map.js';
import { PLAIN_LINK } from './plain-link.js';

/** A folder to copy, or with `only`, one file of it. */
interface Source {
  folder: string;
  only?: string | undefined;
}

/** The name, beside a replica's tree, of the folder for manifests and for the copies that have no other place. */
const STORE = '.tiller-linked';

/**
 * Copies of what a workspace depends on outside itself, for a replica that is not bound. From there a relative path to it
 * would lead nowhere, and an absolute one would let commands write to the user's files.
 */
export class LinkedFolders {
  private readonly copies = new Map<string, LinkedFolder>();
  private readonly tooLarge = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly tree: string,
    private readonly paths: PathPair[],
  ) {}

  get pairs(): PathPair[] {
    return [...this.copies.keys()].map((real) => ({ real, copy: this.copyOf(real) }));
  }

  /** The copy of a path of the user's, or that path if it has none. */
  copyOf(real: string): string {
    const file = this.copies.get(real);
    if (file) return path.join(file.pair.copy, path.relative(file.pair.real, real));
    const folders = [...this.copies].flatMap(([key, { pair }]) => (key === pair.real ? [pair] : []));
    const pair = [{ real: this.root, copy: this.tree }, ...folders].find((candidate) => isWithin(candidate.real, real));
    return pair ? path.join(pair.copy, path.relative(pair.real, real)) : real;
  }

  /** Copies the packages at these paths. Nothing `hidden` is copied. */
  async sync(destinations: string[], hidden: string[], access: SecretAccess, signal: AbortSignal): Promise<void> {
    const sources = this.sourcesFor(destinations, hidden);
    for (const key of this.copies.keys()) if (!sources.has(key)) this.copies.delete(key);
    for (const [key, { folder, only }] of sources) {
      if (this.copies.has(key)) continue;
      const pair = { real: folder, copy: this.placeFor(key, only) };
      this.copies.set(key, await LinkedFolder.open(pair, only, `${this.stored(key)}.jsonl`));
    }
    // A link that a command put on the way to a copy could lead the sync into the user's own folder.
    await this.removeOthers();
    for (const [key, copy] of this.copies) {
      const copying = copy.sync({ access, signal, paths: this.paths, copyOf: (real) => this.copyOf(real) });
      if (await copying.catch(unlessTooLarge)) continue;
      this.tooLarge.add(key);
      this.copies.delete(key);
      await this.removeOthers();
    }
  }

  /** What commands have changed in the copies since a time, and what they have put beside them. */
  async changes(since: number): Promise<OutsideChange[]> {
    const changes = await Promise.all([...this.copies.values()].map((copy) => copy.changes(since)));
    const added = this.others()
      .filter((file) => (fs.lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) >= since)
      .map((file) => ({
        file: path.join(path.dirname(this.root), path.relative(path.dirname(this.tree), file)),
        isNew: true,
      }));
    return [...changes.flat(), ...added];
  }

  async save(): Promise<void> {
    for (const copy of this.copies.values()) await copy.save();
  }

  async clear(): Promise<void> {
    this.copies.clear();
    await this.removeOthers();
  }

  /** The sources, by the path that is copied. */
  private sourcesFor(destinations: string[], hidden: string[]): Map<string, Source> {
    const candidates = [...new Set(destinations)].flatMap((destination) => this.sourceFor(destination) ?? []);
    if (candidates.length === 0) return new Map();
    const barred = [this.root, this.tree, ...realPaths(hidden)];
    const sources = new Map<string, Source>();
    for (const source of candidates.sort((a, b) => keyOf(a).length - keyOf(b).length)) {
      const key = keyOf(source);
      const isTaken = [...barred, ...sources.keys()].some((other) => overlap(key, other));
      if (!isTaken && !this.tooLarge.has(key)) sources.set(key, source);
    }
    return sources;
  }

  /** An installed package, a toolchain or data that is far from the workspace is used where it is. */
  private sourceFor(destination: string): Source | undefined {
    const beside = path.dirname(this.root);
    const isNear =
      isWithin(beside, destination) && path.dirname(beside) !== beside && !isInDotFolder(beside, destination);
    const stats = fs.statSync(destination, { throwIfNoEntry: false });
    if (/[/\\]node_modules[/\\]/.test(destination)) return undefined;
    // A program finds its libraries by where it is.
    if (stats?.isFile() && isNear && !(stats.mode & 0o100))
      return { folder: path.dirname(destination), only: path.basename(destination) };
    if (!stats?.isDirectory() || !(isNear || isPackage(destination))) return undefined;
    // A package of another monorepo finds its own dependencies at the top of that.
    let folder = destination;
    for (let above = path.dirname(folder); !this.isShared(above); above = path.dirname(above))
      if (fs.existsSync(path.join(above, 'node_modules')) || fs.existsSync(path.join(above, 'Cargo.lock')))
        folder = above;
    return { folder };
  }

  private isShared(folder: string): boolean {
    return isWithin(folder, this.root) || isWithin(folder, os.homedir()) || path.dirname(folder) === folder;
  }

  /** A folder beside the workspace gets the same place beside its copy, so that relative paths lead to it. */
  private placeFor(key: string, only: string | undefined): string {
    const beside = only === undefined ? pathWithin(path.dirname(this.root), key) : undefined;
    if (beside !== undefined) return path.join(path.dirname(this.tree), beside);
    return path.join(this.stored(key), path.basename(key));
  }

  private stored(key: string): string {
    return path.join(path.dirname(this.tree), STORE, sha256(key).slice(0, 16));
  }

  /** A copy that is no longer kept up to date, or a file that a command left beside the tree, must not be found. */
  private async removeOthers(): Promise<void> {
    for (const file of this.others()) {
      if (fs.lstatSync(file).isDirectory()) await removeTree(file);
      else fs.rmSync(file);
    }
  }

  /** What lies beside the tree and is no copy, nor a real folder on the way to one. */
  private others(): string[] {
    const parent = path.dirname(this.tree);
    const copies = [...this.copies.values()].map(({ pair }) => pair.copy);
    const kept = [this.tree, path.join(parent, PLAIN_LINK), ...copies];
    const others: string[] = [];
    const folders = [parent];
    for (const folder of folders) {
      for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
        const file = path.join(folder, entry.name);
        if (kept.includes(file)) continue;
        const leadsToCopy = entry.isDirectory() && copies.some((copy) => isWithin(file, copy));
        (leadsToCopy ? folders : others).push(file);
      }
    }
    return others;
  }
}

/** A walk refuses a folder with too many files, and a copy refuses if the disk has too little room. */
function unlessTooLarge(error: unknown): false {
  if (error instanceof Refusal) return false;
  throw error;
}

function keyOf({ folder, only = '' }: Source): string {
  return path.join(folder, only);
}

/** True for a file in ~/.cache, for example, if `top` is the home folder. */
function isInDotFolder(top: string, file: string): boolean {
  return /^\.[^/]*\//.test(pathWithin(top, file) ?? '');
}
