import iconv from 'iconv-lite';
import { Refusal } from '../../base/errors.js';
import type { Overlay } from '../changes/snapshot.js';
import type { FileVersion } from '../changes/version.js';
import { writeSafely } from '../review/safe-write.js';
import { declaredEncoding } from './attributes.js';
import { readVersion } from './disk.js';

/** The user's files as the host knows them. Paths are relative and use '/'. */
export interface Workspace {
  /** Unsaved text counts as the file's content. */
  read(path: string): Promise<FileVersion | undefined>;
  /** Called only for a decision of the user's. `replaced` is what `read` last gave. */
  write(path: string, version: FileVersion | undefined, replaced: FileVersion | undefined): Promise<void>;
  /** The files for which `read` may differ from the disk. */
  unsavedPaths(): string[];
  /** Whether what `write` was given for a path still depends on the user's saving it. Only an editor can tell. */
  holdsUnsavedWrite?(path: string): Promise<boolean>;
  /** The encoding of a file that has no byte order mark. */
  encodingOf(path: string): Promise<string>;
}

/** A workspace with no editor in front of it. */
export class DiskWorkspace implements Workspace {
  constructor(
    private readonly root: string,
    private readonly encoding = 'utf8',
  ) {
    if (!iconv.encodingExists(encoding))
      throw new Refusal(`"${String(encoding)}" is not an encoding that Tiller knows.`);
  }

  read(path: string): Promise<FileVersion | undefined> {
    return readVersion(this.root, path);
  }

  write(path: string, version: FileVersion | undefined): Promise<void> {
    return writeSafely(this.root, path, version);
  }

  unsavedPaths(): string[] {
    return [];
  }

  async encodingOf(path: string): Promise<string> {
    return (await declaredEncoding(this.root, path)) ?? this.encoding;
  }
}

/** A read-only workspace of the saved files plus an overlay, for a draft from which nothing is accepted. */
export function withOverlay(root: string, workspace: Workspace, overlay: Overlay): Workspace {
  return {
    read: async (path) => (overlay.has(path) ? overlay.get(path) : readVersion(root, path)),
    write: (path) => Promise.reject(new Refusal(`Only the main draft can write ${path}.`)),
    unsavedPaths: () => [...overlay.keys()],
    encodingOf: (path) => workspace.encodingOf(path),
  };
}
