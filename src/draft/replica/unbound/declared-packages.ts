import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../../base/absolute-paths.js';
import { realPaths } from '../../../exec/sandbox/hidden.js';
import type { FileVersion } from '../../changes/version.js';
import { readVersion } from '../../files/disk.js';
import { isDependency } from '../../files/folder-kinds.js';
import { forEachPaced } from '../../files/walk.js';
import type { Stamp } from '../../index/stamp.js';
import type { PlannedEntry } from '../sync/tree-plan.js';

const MANIFESTS = [
  'package.json',
  'Cargo.toml',
  'go.mod',
  'go.work',
  'pyproject.toml',
  'requirements.txt',
  'setup.py',
  'composer.json',
  'Gemfile',
  'pubspec.yaml',
  'CMakeLists.txt',
  'tsconfig.json',
];
const UPWARD_PATH = /(?<![\w./-])(?:\.\.\/)+[\w@][\w@./-]*/g;

/** Finds the packages outside a root that the draft's manifests name, as Cargo's `path` and Go's `replace` do. */
export class DeclaredPackages {
  /** A manifest is read again only when its stamp has changed. */
  private readonly known = new Map<string, { stamp: Stamp; outside: string[] }>();

  constructor(
    private readonly root: string,
    private readonly overlaid: (file: string) => Promise<FileVersion | undefined>,
  ) {}

  /** The manifests that name something outside. Each plan must include them. */
  get revisited(): string[] {
    return [...this.known].flatMap(([file, { outside }]) => (outside.length > 0 ? file : []));
  }

  async among(entries: ReadonlyMap<string, PlannedEntry>): Promise<string[]> {
    const manifests: [string, PlannedEntry][] = [];
    await forEachPaced(entries, (pair) => {
      const [file, { from }] = pair;
      if (from !== 'folder' && MANIFESTS.includes(path.posix.basename(file)) && !isDependency(file))
        manifests.push(pair);
    });
    for (const [file, entry] of manifests)
      if (this.known.get(file)?.stamp !== entry.stamp)
        this.known.set(file, { stamp: entry.stamp, outside: await this.namedIn(file, entry) });
    const named = new Set(manifests.flatMap(([file]) => this.known.get(file)?.outside ?? []));
    return realPaths([...named]).filter(isPackage);
  }

  private async namedIn(file: string, { from }: PlannedEntry): Promise<string[]> {
    const { root } = this;
    const version = await (from === 'overlay' ? this.overlaid(file) : readVersion(root, file).catch(() => undefined));
    return (version?.bytes.toString().match(UPWARD_PATH) ?? [])
      .map((named) => path.resolve(root, path.dirname(file), named))
      .filter((named) => !isWithin(root, named));
  }
}

export function isPackage(folder: string): boolean {
  return MANIFESTS.some((name) => fs.existsSync(path.join(folder, name)));
}
