import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../base/errors.js';
import { platform } from '../../platform/platform.js';
import { ignoresCase } from './disk.js';
import { childOf, isGitData, isValidOnWindows, pathWithin } from './paths.js';
import type { WindowFolders } from './window-folders.js';

export interface PathContext {
  /** The workspace's real path. */
  root: string;
  /** The path by which the user knows it, which may lead through links. */
  alias: string;
  /** Absent where the user has no other folder open. */
  folders?: WindowFolders | undefined;
  /** Where the draft's link at this path leads, if it is one. */
  linkAt(file: string): Promise<string | undefined>;
}

const MAX_LINKS = 40;

/** Turns a path from the model into one in the draft with no link in it. Refuses any that leads outside or into .git. */
export async function resolvePath(given: string, context: PathContext): Promise<string> {
  if (given.includes('\0')) throw new Refusal('A path cannot hold a NUL character.');
  const namesOf = (absolute: string): string[] => {
    const inside = pathWithin(context.root, absolute) ?? pathWithin(context.alias, absolute);
    if (inside === undefined) {
      context.folders?.requireNotInOther(given, absolute);
      const scratch = given.startsWith('/tmp/') ? ' If it is a scratch file, use a command instead.' : '';
      throw new Refusal(
        `${given} is outside the workspace. Call again with a relative path, such as ${path.basename(given)}.${scratch}`,
        { fault: 'path' },
      );
    }
    if (isGitData(inside)) throw new Refusal(`${given} is git's own data. Use git commands to look at it.`);
    const names = inside === '' ? [] : inside.split('/');
    const invalid = platform.isPosix ? undefined : names.find((name) => !isValidOnWindows(name));
    if (invalid !== undefined) throw new Refusal(`Windows does not allow the name "${invalid}". Choose another.`);
    return names;
  };

  let remaining = namesOf(path.resolve(context.root, given));
  let resolved = '';
  for (let links = 0; links <= MAX_LINKS;) {
    const [name, ...rest] = remaining;
    if (name === undefined) return resolved;
    const target = await context.linkAt(childOf(resolved, name));
    if (target === undefined) {
      resolved = childOf(resolved, spelledAsOnDisk(path.join(context.root, resolved), name));
      remaining = rest;
    } else {
      remaining = namesOf(path.resolve(context.root, resolved, target, ...rest));
      resolved = '';
      links++;
    }
  }
  throw new Refusal(`${given} is a loop of links.`);
}

/** Where the file system ignores case, two spellings of one file must not become two changes. */
function spelledAsOnDisk(folder: string, name: string): string {
  const absolute = path.join(folder, name);
  // A large folder is slow to list.
  if (!fs.existsSync(absolute) || (/[a-z]/i.test(name) && !ignoresCase(absolute))) return name;
  const names = fs.readdirSync(folder);
  return names.includes(name) ? name : (names.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
}
