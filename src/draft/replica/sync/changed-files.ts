import { isSameVersion } from '../../changes/version.js';
import { forEachPaced } from '../../files/walk.js';
import { FOLDER } from '../../index/stamp.js';
import type { Manifest, ManifestEntry } from '../manifest.js';
import type { Pack } from '../pack.js';

/** The files whose content syncs have changed. A sync also copies a file that was accepted, or saved with the same bytes. */
export class ChangedFiles {
  /** Undefined until somebody asks. */
  private files: Set<string> | undefined;

  constructor(
    private readonly manifest: Manifest,
    private readonly pack: Pack | undefined,
  ) {}

  /** The files since the last call. The first call gives none. */
  take(): string[] {
    const files = [...(this.files ?? [])];
    this.files = new Set();
    return files;
  }

  /** Notes what `copy` changes, also if it ends early. */
  async during<T>(copy: () => Promise<T>): Promise<T> {
    const { manifest } = this;
    if (!this.files) return copy();
    const replaced = new Map<string, ManifestEntry | undefined>();
    manifest.replaced = replaced;
    try {
      return await copy();
    } finally {
      manifest.replaced = undefined;
      await forEachPaced(replaced, ([file, before]) => {
        if (this.differ(before, manifest.get(file))) this.files?.add(file);
      });
    }
  }

  /** A file that is not in the pack cannot be compared, and counts as changed. */
  private differ(before: ManifestEntry | undefined, after: ManifestEntry | undefined): boolean {
    const { pack } = this;
    if (!pack || !before?.packed || !after?.packed) return isFile(before) || isFile(after);
    return (
      before.packed.size !== after.packed.size || !isSameVersion(pack.read(before.packed), pack.read(after.packed))
    );
  }
}

function isFile(entry: ManifestEntry | undefined): boolean {
  return entry !== undefined && entry.source !== FOLDER;
}
