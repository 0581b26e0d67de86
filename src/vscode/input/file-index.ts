import * as vscode from 'vscode';
import { parentOf, pathWithin } from '../../draft/files/paths.js';
import { forEachPaced } from '../../draft/files/walk.js';
import { listInThread } from '../../draft/thread/list-in-thread.js';
import { Disposables } from '../disposables.js';

export interface Listing {
  files: string[];
  folders: string[];
}

const MAX_AGE_MS = 5000;
/** A listing is used this many times as long as it took, so a small folder is listed anew for almost every key. */
const AGE_FACTOR = 5;

interface Cached {
  listing: Promise<Listing>;
  /** The paths that have been made since the listing began, in lower case. */
  created: string[];
  /** Absent until the listing has ended. */
  usableUntil?: number;
}

/** The paths in the window's folders that git does not ignore. */
export class FileIndex extends Disposables {
  private readonly listings = new Map<string, Cached>();

  constructor() {
    super();
    this.own(vscode.workspace.createFileSystemWatcher('**', false, true, true)).onDidCreate(({ fsPath }) => {
      for (const [root, cached] of this.listings) {
        const file = isFresh(cached) && pathWithin(root, fsPath);
        if (file) cached.created.push(file.toLowerCase());
      }
    });
  }

  /** A build makes files all the time, so only a new path that has the `wanted` text ends a listing's use early. */
  of({ fsPath: root }: vscode.Uri, wanted = ''): Promise<Listing> {
    const known = this.listings.get(root);
    const text = wanted.toLowerCase();
    const isMissed = (file: string): boolean => text !== '' && (file.includes(text) || text.startsWith(`${file}/`));
    if (known && isFresh(known) && !known.created.some(isMissed)) return known.listing;
    const began = Date.now();
    const listing = list(root).finally(() => {
      cached.usableUntil = Date.now() + Math.min(MAX_AGE_MS, (Date.now() - began) * AGE_FACTOR);
    });
    const cached: Cached = { listing, created: [] };
    this.listings.set(root, cached);
    return listing;
  }
}

function isFresh({ usableUntil = Infinity }: Cached): boolean {
  return Date.now() < usableUntil;
}

async function list(root: string): Promise<Listing> {
  const { files } = await listInThread({ root, from: '', withIgnored: false });
  const folders = new Set<string>();
  await forEachPaced(files, (file) => folders.add(parentOf(file)));
  for (const folder of folders) folders.add(parentOf(folder));
  folders.delete('');
  return { files, folders: [...folders] };
}
