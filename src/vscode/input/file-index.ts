import * as vscode from 'vscode';
import { parentOf } from '../../draft/files/paths.js';
import { inFileThread } from '../../draft/thread/connect.js';
import { Disposables } from '../disposables.js';

export interface Listing {
  files: string[];
  folders: string[];
}

/** Long enough for one mention to be typed. */
const FRESH_MS = 5000;

/** The paths in the window's folders that git does not ignore. */
export class FileIndex extends Disposables {
  private readonly listings = new Map<string, { until: number; listing: Promise<Listing> }>();

  constructor() {
    super();
    // A file that has just been made can be mentioned at once. A listing that is under way is not begun again.
    const watcher = this.own(vscode.workspace.createFileSystemWatcher('**', false, true, true));
    watcher.onDidCreate(() => {
      for (const [root, { until }] of this.listings) if (until !== Infinity) this.listings.delete(root);
    });
  }

  of({ fsPath: root }: vscode.Uri): Promise<Listing> {
    const known = this.listings.get(root);
    if (known && known.until > Date.now()) return known.listing;
    const listing = list(root).finally(() => (entry.until = Date.now() + FRESH_MS));
    const entry = { until: Infinity, listing };
    this.listings.set(root, entry);
    return listing;
  }
}

async function list(root: string): Promise<Listing> {
  const { files } = await inFileThread('listFiles', { root, from: '', withIgnored: false });
  const folders = new Set(files.map(parentOf));
  for (const folder of folders) folders.add(parentOf(folder));
  folders.delete('');
  return { files, folders: [...folders] };
}
