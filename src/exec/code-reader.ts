import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { getOrCreate } from '../base/maps.js';
import { decodeLines } from '../text/decode.js';

/** A file system's clock is coarse, so a file that changed this recently may change again and keep its stamp. */
const SETTLED_MS = 2000;

/** Reads each of a workspace's files once, and can tell cheaply whether all that it has looked at is still the same. */
export class CodeReader {
  private readonly seen = new Map<string, fs.Stats | undefined>();
  private readonly parsed = new Map<string, Record<string, unknown>>();
  private readonly startedAt = Date.now();

  constructor(readonly root: string) {}

  /** A path that was missing is missing still if the folder above it is unchanged. */
  isUnchanged(): boolean {
    return [...this.seen].every(
      ([file, stats]) =>
        !stats || (stats.ctimeMs < this.startedAt - SETTLED_MS && stampOf(stats) === stampOf(statOf(file))),
    );
  }

  isInside(file: string): boolean {
    return `${file}${path.sep}`.startsWith(path.join(this.root, path.sep));
  }

  /** Undefined for a path that is missing, or outside the workspace. */
  stat(file: string): fs.Stats | undefined {
    if (!this.isInside(file)) return undefined;
    const mayExist = (): boolean => file === this.root || this.isFolder(path.dirname(file));
    return getOrCreate(this.seen, file, () => (mayExist() ? statOf(file) : undefined));
  }

  readonly isFile = (file: string): boolean => this.stat(file)?.isFile() ?? false;

  isFolder(folder: string): boolean {
    return this.stat(folder)?.isDirectory() ?? false;
  }

  entries(folder: string): fs.Dirent[] {
    return this.isFolder(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [];
  }

  text(file: string): string {
    return this.isFile(file) ? decodeLines(fs.readFileSync(file)) : '';
  }

  json(file: string): Record<string, unknown> {
    return getOrCreate(this.parsed, file, () => fieldsOf(parse(this.text(file))));
  }

  /** The folder, and those above it in the workspace. */
  foldersUpFrom(folder: string): string[] {
    if (folder === this.root) return [folder];
    return this.isInside(folder) ? [folder, ...this.foldersUpFrom(path.dirname(folder))] : [];
  }
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

/** All the strings in a piece of JSON. */
export function textsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(fieldsOf(value)).flatMap(textsIn);
}

/** Any word of a command is tried as a path, so an invalid path is no error. */
function statOf(file: string): fs.Stats | undefined {
  return fs.existsSync(file) ? fs.statSync(file) : undefined;
}

function stampOf(stats: fs.Stats | undefined): string {
  return [stats?.ino, stats?.size, stats?.ctimeMs].join();
}
