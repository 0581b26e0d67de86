import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../../base/hash.js';
import type { Mount } from '../../../exec/bind.js';
import { withStandIns, type StandInOptions } from '../../../secrets/stand-ins.js';
import { statBelow } from '../../files/disk.js';
import { isDependency } from '../../files/folder-kinds.js';
import { childOf, isGitData, overlap } from '../../files/paths.js';
import { stampAt } from '../../files/repository.js';
import { SecretPaths, TILLERIGNORE } from '../../files/secret-paths.js';
import { createYielder, entriesIn, unlessUnreadable } from '../../files/walk.js';
import { readSecretFile } from './stand-in.js';
import type { SecretFilter } from './secret-filter.js';

/** What one folder holds, as of its stamp. */
interface Listing {
  stamp: string;
  folders: string[];
  listed: string[];
  secrets: string[];
}

/** Each mask is a mount. A folder that needs more is not mounted at all. */
const MAX_MASKS = 200;
/** A link can lead to a whole disk. */
const MAX_LINKED_FOLDERS = 500;

/** Covers the secret paths in the folders that a bound replica does not copy, and that its commands read in place. */
export class Masks {
  /** A folder is listed again only when its stamp has changed. */
  private readonly listings = new Map<string, Listing>();

  constructor(
    private readonly root: string,
    private readonly store: string,
    private readonly filter: SecretFilter,
  ) {}

  /** Mounts these paths, which were too large to copy. */
  async forLeftOut(paths: string[], standIns: StandInOptions, signal: AbortSignal): Promise<Mount[]> {
    const mounts: Mount[] = [];
    for (const file of paths) {
      const isFolder = statBelow(this.root, file)?.isDirectory() ?? false;
      if (this.filter.isListed(file, isFolder) || (!isFolder && this.filter.isSecret(file))) continue;
      const { listed, secrets } = isFolder
        ? await this.secretsBelow(file, Infinity, signal)
        : { listed: [], secrets: [] };
      if (listed.length + secrets.length > MAX_MASKS) continue;
      mounts.push(
        this.mount(file, path.join(this.root, file)),
        ...listed.map((secretPaths) => this.mount(secretPaths, this.emptyLike(secretPaths))),
        ...secrets.flatMap((secretPaths) => this.standInOver(secretPaths, standIns)),
      );
    }
    return mounts;
  }

  /** Covers the secret files in the folders at which links that leave the root end. */
  async forLinked(destinations: string[], standIns: StandInOptions, signal: AbortSignal): Promise<Mount[]> {
    const files = new Set<string>();
    for (const folder of new Set(destinations)) {
      if (overlap(folder, this.root) || isDependency(folder)) continue;
      const { secrets } = await this.secretsBelow(path.relative(this.root, folder), MAX_LINKED_FOLDERS, signal);
      for (const file of secrets) files.add(file);
    }
    return [...files].slice(0, MAX_MASKS).flatMap((file) => this.standInOver(file, standIns));
  }

  private async secretsBelow(
    top: string,
    maxFolders: number,
    signal: AbortSignal,
  ): Promise<{ listed: string[]; secrets: string[] }> {
    const yieldToEventLoop = createYielder(signal);
    const secretPaths = new SecretPaths(this.root);
    const listings: Listing[] = [];
    const folders = [{ folder: top, rules: this.filter.stamp }];
    for (const { folder, rules: outerRules } of folders) {
      const rules = outerRules + this.stampAt(childOf(folder, TILLERIGNORE));
      const stamp = `${this.stampAt(folder)} ${rules}`;
      const known = this.listings.get(folder);
      const applicable = rules === '' || top.startsWith('../') ? undefined : secretPaths;
      const listing = known?.stamp === stamp ? known : this.list(folder, stamp, applicable);
      this.listings.set(folder, listing);
      listings.push(listing);
      for (const below of listing.folders)
        if (folders.length < maxFolders && !isDependency(below) && !isGitData(below))
          folders.push({ folder: below, rules });
      await yieldToEventLoop();
    }
    return { listed: listings.flatMap(({ listed }) => listed), secrets: listings.flatMap(({ secrets }) => secrets) };
  }

  private list(folder: string, stamp: string, secretPaths: SecretPaths | undefined): Listing {
    const listing: Listing = { stamp, folders: [], listed: [], secrets: [] };
    // A mount cannot cover a link, only what it leads to.
    for (const entry of entriesIn(path.join(this.root, folder)).filter((other) => !other.isSymbolicLink())) {
      const file = childOf(folder, entry.name);
      if (secretPaths?.lists(file, entry.isDirectory())) listing.listed.push(file);
      else if (entry.isDirectory()) listing.folders.push(file);
      else if (entry.isFile() && this.filter.isSecret(file)) listing.secrets.push(file);
    }
    return listing;
  }

  private stampAt(file: string): string {
    return unlessUnreadable(() => stampAt(path.join(this.root, file))) ?? '';
  }

  private emptyLike(file: string): string {
    if (!statBelow(this.root, file)?.isDirectory()) return this.stored(Buffer.alloc(0));
    fs.mkdirSync(path.join(this.store, 'empty'), { recursive: true });
    return path.join(this.store, 'empty');
  }

  /** Returns no mount for a file that holds no secret, such as a certificate. */
  private standInOver(file: string, standIns: StandInOptions): Mount[] {
    const real = readSecretFile(path.join(this.root, file));
    const standIn = real && withStandIns(real, standIns);
    return standIn && (standIn !== real || real.length === 0) ? [this.mount(file, this.stored(standIn))] : [];
  }

  private stored(bytes: Buffer): string {
    const file = path.join(this.store, sha256(bytes));
    fs.mkdirSync(this.store, { recursive: true });
    if (!fs.existsSync(file)) fs.writeFileSync(file, bytes);
    return file;
  }

  private mount(file: string, source: string): Mount {
    return { source, target: path.join(this.root, file), writable: false };
  }
}
