import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../base/hash.js';
import type { Mount } from '../bind.js';
import { programPath } from '../program-path.js';
import { KeepAliveProcess } from './keep-alive-process.js';

const UNSHARED = ['--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--unshare-net'];

/** Takes pairs of a folder and its overlay. Descriptors keep commas and colons in a path out of the mount's options. */
const MOUNT_OVERLAYS_AND_WAIT = `
layers=lowerdir=/proc/self/fd/7,upperdir=/proc/self/fd/8/upper,workdir=/proc/self/fd/8/work,userxattr
while [ $# -gt 0 ]; do
  mount --no-canonicalize -t overlay -o "$layers" overlay "$2/merged" 7<"$1" 8<"$2" && laid="$laid+" || laid="$laid-"
  shift 2
done
echo "ready $$ $laid"
exec cat`;

/**
 * What the sandboxes of one replica have in common: a network with nothing but a loopback, in which a later command
 * finds the server that an earlier one started, and private overlays on the user's caches.
 */
export class Namespaces {
  /** `overlays` is the folder for what is written to the caches. */
  static async create(caches: string[], overlays: string): Promise<Namespaces> {
    const overlayOf = (cache: string): string => path.join(overlays, sha256(cache).slice(0, 16));
    const pairs = caches.flatMap((cache) => {
      const overlay = overlayOf(cache);
      for (const part of ['upper', 'work', 'merged']) fs.mkdirSync(path.join(overlay, part), { recursive: true });
      return [cache, overlay];
    });
    const script = ['/bin/sh', '-c', MOUNT_OVERLAYS_AND_WAIT, 'sh', ...pairs];
    const keepAlive = await KeepAliveProcess.start([
      programPath('bwrap'),
      '--dev-bind',
      '/',
      '/',
      ...UNSHARED,
      '--',
      ...script,
    ]);
    const [pid = '', mounted = ''] = keepAlive.readyLine.split(' ');
    const overlaidCaches = caches
      .filter((_, index) => mounted[index] === '+')
      .map((cache) => ({ source: path.join(overlayOf(cache), 'merged'), target: cache, writable: true }));
    return new Namespaces(keepAlive, pid, overlaidCaches);
  }

  private constructor(
    readonly keepAlive: KeepAliveProcess,
    readonly pid: string,
    /** An overlay is not mounted on its cache here, since the replicas themselves are in one. */
    readonly overlaidCaches: Mount[],
  ) {}

  enter(argv: string[]): [string, ...string[]] {
    const spaces = ['--user', '--preserve-credentials', '--mount', '--net'];
    return [programPath('nsenter'), '--target', this.pid, ...spaces, '--', ...argv];
  }
}
