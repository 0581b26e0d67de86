import fs from 'node:fs';
import readline from 'node:readline';
import type { FileType } from '../../protocol/events/changes.js';
import { FOLDER, type Stamp } from '../index/stamp.js';

/** What sync put at one path of a replica. */
export interface ManifestEntry {
  /** The stamp of the original. */
  source: Stamp;
  /** A stamp of the copy as it was left. */
  copy: Stamp;
  /** Where its bytes are in the replica's pack, if it is a file that a harvest may have to compare with. */
  packed?: { type: FileType; at: number; size: number } | undefined;
  /** For a secret file: pieces of its values, by which a copy of such a value is recognized. */
  marks?: string[];
  /** For a secret file: the SHA-256 of the copy. */
  digest?: string;
  /** Whether the file is a compiled program that names the user's own folder, which cannot be rewritten. */
  namesRealPath?: true;
}

export class Manifest extends Map<string, ManifestEntry> {
  /** Each of these sets gets every path that is set or deleted. So change an entry's `source` by setting it anew. */
  readonly followers = new Set<Set<string>>();
  /** While there is such a map, it gets the entry that each path had before it was first set or deleted. */
  replaced: Map<string, ManifestEntry | undefined> | undefined;

  override set(file: string, synced: ManifestEntry): this {
    this.noteChange(file);
    return super.set(file, synced);
  }

  override delete(file: string): boolean {
    this.noteChange(file);
    return super.delete(file);
  }

  private noteChange(file: string): void {
    for (const follower of this.followers) follower.add(file);
    if (this.replaced && !this.replaced.has(file)) this.replaced.set(file, this.get(file));
  }
}

export const FOLDER_ENTRY: ManifestEntry = { source: FOLDER, copy: FOLDER };
/** Matches no stamp, so the next sync copies the file again. */
export const OUTDATED = '';

/** A line of this many entries is quick to write and to parse. */
const ENTRIES_A_LINE = 1000;

/** Increase this when what a sync puts into a replica changes, so that older replicas are copied afresh. */
const VERSION = 2;

/** Reads and deletes a saved manifest, so that a crash leaves none that is out of date. A manifest of another `kind` is ignored. */
export async function takeManifest(file: string, kind: string): Promise<Manifest> {
  const manifest = new Manifest();
  if (!fs.existsSync(file)) return manifest;
  try {
    let heading: string | undefined;
    for await (const line of readline.createInterface(fs.createReadStream(file))) {
      if (heading === headingOf(kind))
        for (const [path, synced] of JSON.parse(line) as [string, ManifestEntry][]) manifest.set(path, synced);
      heading ??= line;
    }
  } catch {
    // Without a manifest the replica is copied afresh.
    manifest.clear();
  }
  fs.rmSync(file);
  return manifest;
}

export async function saveManifest(file: string, kind: string, manifest: Manifest): Promise<void> {
  const entries = [...manifest];
  function* lines(): Generator<string> {
    yield `${headingOf(kind)}\n`;
    for (let at = 0; at < entries.length; at += ENTRIES_A_LINE)
      yield `${JSON.stringify(entries.slice(at, at + ENTRIES_A_LINE))}\n`;
  }
  await fs.promises.writeFile(`${file}.part`, lines());
  await fs.promises.rename(`${file}.part`, file);
}

function headingOf(kind: string): string {
  return JSON.stringify({ version: VERSION, kind });
}
