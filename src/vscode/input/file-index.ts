import * as vscode from 'vscode';
import { isWithin, parentOf } from '../../draft/files/paths.js';
import { inFileThread } from '../../draft/thread/connect.js';
import { Disposables } from '../disposables.js';

export interface Listing {
  files: string[];
  folders: string[];
}

/** Long enough for one mention to be typed. */
const FRESH_MS = 5000;
/** After a file is made, a listing is used only this many times as long as it took. A build makes files all the time. */
const OUTDATED_FACTOR = 5;

interface Cached {
  listing: Promise<Listing>;
  isOutdated: boolean;
  ended?: { at: number; tookMs: number };
}

/** The paths in the window's folders that git does not ignore. */
export class FileIndex extends Disposables {
  private readonly listings = new Map<string, Cached>();

  constructor() {
    super();
    this.own(vscode.workspace.createFileSystemWatcher('**', false, true, true)).onDidCreate(({ fsPath }) => {
      for (const [root, cached] of this.listings) cached.isOutdated ||= isWithin(root, fsPath);
    });
  }

  of({ fsPath: root }: vscode.Uri): Promise<Listing> {
    const known = this.listings.get(root);
    if (known && isUsable(known)) return known.listing;
    const began = Date.now();
    const listing = list(root).finally(() => (cached.ended = { at: Date.now(), tookMs: Date.now() - began }));
    const cached: Cached = { listing, isOutdated: false };
    this.listings.set(root, cached);
    return listing;
  }
}

function isUsable({ isOutdated, ended }: Cached): boolean {
  if (!ended) return true;
  return Date.now() - ended.at < Math.min(FRESH_MS, isOutdated ? ended.tookMs * OUTDATED_FACTOR : Infinity);
}

async function list(root: string): Promise<Listing> {
  const { files } = await inFileThread('listFiles', { root, from: '', withIgnored: false });
  const folders = new Set(files.map(parentOf));
  for (const folder of folders) folders.add(parentOf(folder));
  folders.delete('');
  return { files, folders: [...folders] };
}
