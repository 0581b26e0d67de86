import path from 'node:path';
import { getOrCreate } from '../../../base/maps.js';
import { POOL_NAME } from '../../../store/replica-folders.js';
import type { FileVersion } from '../../changes/version.js';
import { isDependency } from '../../files/folder-kinds.js';
import { isLauncher, relocateLauncher, startsUsersInterpreter } from './launchers.js';
import { PathMap, type PathPair } from './path-map.js';
import { mayBeProgram, namesRealPath } from './programs.js';
import { relocateList, withDraftOnPythonPath } from './python-path.js';

/** Editable installs of Python, and the scripts that pip, uv and pnpm write. */
const LAUNCHER = /\/site-packages\/([^/]+\.(pth|egg-link)|_+editable[^/]*\.py)$|\/(\.?bin|Scripts)\/[^/]+$/;
/** These variables name the user's own files on purpose, even in the workspace. */
const PERSONAL = /^(HOME|USERPROFILE|TILLER_\w+|GIT_CONFIG_\w+)$/i;
const HASH = new RegExp(String.raw`\b${POOL_NAME}\b`, 'g');

const relocations = new WeakMap<PathPair[], Relocation>();

/** Undefined without pairs, as for a replica that is bound. */
export function relocationFor(pairs: PathPair[]): Relocation | undefined {
  return pairs.length > 0 ? getOrCreate(relocations, pairs, () => new Relocation(pairs)) : undefined;
}

/** Rewrites the user's paths to the replica's in the files and variables of an unbound replica, and back for review. */
export class Relocation {
  readonly toCopy: PathMap;
  readonly toReal: PathMap;
  /** A path such as /app is also a route, or a folder in a container. */
  private readonly isAmbiguous: boolean;

  constructor(private readonly pairs: PathPair[]) {
    this.toCopy = PathMap.toCopy(pairs);
    this.toReal = PathMap.toReal(pairs);
    this.isAmbiguous = pairs.some(({ real }) => path.dirname(real) === '/');
  }

  /** A file that can come under review is rewritten only if the rewrite can be reversed to the byte. */
  file(file: string, bytes: Buffer, isIgnored: boolean): Buffer {
    if (isIgnored && isLauncher(file)) return relocateLauncher(bytes, this.toCopy);
    if (isIgnored && file.endsWith('.pth')) return relocateList(bytes, this.toCopy);
    if (this.isAmbiguous && !(isIgnored && (LAUNCHER.test(file) || !isDependency(file)))) return bytes;
    const mapped = this.toCopy.inFile(bytes);
    if (mapped === bytes) return bytes;
    if (isIgnored) return this.withQuotedInterpreter(mapped);
    return this.toReal.inFile(mapped).equals(bytes) ? mapped : bytes;
  }

  /** A version from the replica, as the user must get it. */
  forUser(version: FileVersion): FileVersion {
    const bytes = this.toReal.inFile(version.bytes);
    return bytes === version.bytes ? version : { ...version, bytes };
  }

  /** Whether a command has so changed a copy's path in a text file that the user's path cannot be put back. */
  isGarbled(before: FileVersion | undefined, after: FileVersion): boolean {
    const hashes = new Set(this.pairs.flatMap(({ copy }) => copy.match(HASH) ?? []));
    const gains = (hash: string): boolean =>
      after.bytes.includes(hash) &&
      this.forUser(after).bytes.includes(hash) &&
      !(before && this.forUser(before).bytes.includes(hash));
    return !after.bytes.includes(0) && [...hashes].some((hash) => !this.pairs[0]?.real.includes(hash) && gains(hash));
  }

  /** Whether a file is a compiled program that names the user's folder. */
  cannotRelocate(file: string, mode: number, bytes: Buffer): boolean {
    if (isLauncher(file) && bytes.includes('python')) return startsUsersInterpreter(bytes, this.toCopy);
    return mayBeProgram(file, mode) && bytes.includes(0) && namesRealPath(bytes, this.toCopy);
  }

  /** An environment that finds programs and modules in the replica. `cwd` is the workspace's place in it, and `folder` is for files that this needs. */
  env(env: NodeJS.ProcessEnv, cwd: string, folder: string): NodeJS.ProcessEnv {
    const moved = { ...env };
    for (const [name, value] of Object.entries(env))
      if (value && !PERSONAL.test(name)) moved[name] = this.toCopy.inText(value);

    return withDraftOnPythonPath(moved, { cwd, folder, toCopy: this.toCopy });
  }

  /** The kernel cuts a #! line at a space. The lines that replace it are a command to sh, and a string to Python. */
  private withQuotedInterpreter(bytes: Buffer): Buffer {
    const firstLine = bytes.subarray(0, bytes.indexOf('\n') + 1);
    const [, interpreter] = /^#!(.*\/python[\d.]*)\n/.exec(firstLine.toString()) ?? [];
    if (!this.pairs.some(({ copy }) => interpreter?.startsWith(copy))) return bytes;
    const opening = `#!/bin/sh\n'''exec' "${interpreter}" "$0" "$@"\n' '''\n`;
    return Buffer.concat([Buffer.from(opening), bytes.subarray(firstLine.length)]);
  }
}
