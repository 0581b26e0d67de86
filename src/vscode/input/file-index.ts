import type * as vscode from 'vscode';
import { parentOf } from '../../draft/files/paths.js';
import { inFileThread } from '../../draft/thread/connect.js';

export interface Listing {
  files: string[];
  folders: string[];
}

/** Long enough for one mention to be typed. */
const FRESH_MS = 5000;

/** The paths in the window's folders that git does not ignore. */
export class FileIndex {
  private readonly listings = new Map<string, { until: number; listing: Promise<Listing> }>();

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
