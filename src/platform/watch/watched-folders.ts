import { getOrCreate } from '../../base/maps.js';
import type { WatchListener } from '../types.js';
import { foldName, mayBeShortName, mayFoldOtherwise } from './spelling.js';

interface Node {
  /** The added folders with this folded path. A volume that respects case can have several. */
  folders: Set<string>;
  /** By folded name. */
  children: Map<string, Node>;
}

const createNode = (): Node => ({ folders: new Set(), children: new Map() });

/** The folders that a listener has added. It tells the listener which of them an event may concern. */
export class WatchedFolders {
  private top = createNode();

  /** `rootNames` lead from the folder at which the events' paths start to the listener's root. */
  constructor(
    private readonly listener: WatchListener,
    private readonly rootNames: string[],
  ) {}

  add(folder: string): void {
    let node = this.top;
    for (const key of this.keysOf(folder)) node = getOrCreate(node.children, key, createNode);
    node.folders.add(folder);
  }

  remove(folder: string): void {
    removeBelow(this.top, this.keysOf(folder), folder);
  }

  noteModified(names: string[]): void {
    const name = names.at(-1);
    const parent = this.findFolder(names.slice(0, -1));
    if (!parent || name === undefined) return;
    this.reportChange(parent);
    // A folder's new access rights can hide or show its entries.
    const entry = parent.children.get(foldName(name));
    if (entry) this.reportChange(entry);
  }

  noteReplaced(names: string[]): void {
    const name = names.at(-1);
    if (name === undefined) return this.loseAll();
    const parent = this.findFolder(names.slice(0, -1));
    if (!parent) return;
    this.reportChange(parent);
    const entry = parent.children.get(foldName(name));
    if (entry) this.lose(entry);
    else if (mayBeShortName(name)) this.loseChildren(parent);
  }

  loseAll(): void {
    this.top = createNode();
    this.listener.lost('');
  }

  /** A name that matches nothing is a folder which was never added, unless it could stand for one that was. */
  private findFolder(names: string[]): Node | undefined {
    let node = this.top;
    for (const name of names) {
      const child = node.children.get(foldName(name));
      if (!child) {
        if (mayBeShortName(name) || mayFoldOtherwise(name)) this.loseChildren(node);
        return undefined;
      }
      node = child;
    }
    return node;
  }

  private reportChange(node: Node): void {
    for (const folder of node.folders) this.listener.changed(folder);
  }

  private lose(node: Node): void {
    for (const folder of node.folders) this.listener.lost(folder);
    node.folders.clear();
    this.loseChildren(node);
  }

  private loseChildren(node: Node): void {
    for (const child of node.children.values()) this.lose(child);
    node.children.clear();
  }

  private keysOf(folder: string): string[] {
    return [...this.rootNames, ...(folder === '' ? [] : folder.split('/'))].map(foldName);
  }
}

function removeBelow(node: Node, [key, ...rest]: string[], folder: string): void {
  if (key === undefined) return void node.folders.delete(folder);
  const child = node.children.get(key);
  if (!child) return;
  removeBelow(child, rest, folder);
  if (child.folders.size === 0 && child.children.size === 0) node.children.delete(key);
}
