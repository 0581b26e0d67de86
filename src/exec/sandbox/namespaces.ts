import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../base/hash.js';
import { Holder } from './holder.js';

const UNSHARED = ['--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--unshare-net'];

/** Takes pairs of a folder and its layer. Descriptors spare the mount's options from commas and colons in a path. */
const LAY_AND_HOLD = `
layers=lowerdir=/proc/self/fd/7,upperdir=/proc/self/fd/8/upper,workdir=/proc/self/fd/8/work,userxattr
while [ $# -gt 0 ]; do
  mount --no-canonicalize -t overlay -o "$layers" overlay "$1" 7<"$1" 8<"$2" && laid="$laid+" || laid="$laid-"
  shift 2
done
echo "ready $$ $laid"
exec cat`;

/**
 * What the sandboxes of one replica have in common: a network with nothing but a loopback, in which a later command
 * finds the server that an earlier one started, and private layers over the user's caches.
 */
export class Namespaces {
  /** `layers` is the folder for what is written to the caches. */
  static async create(caches: string[], layers: string): Promise<Namespaces> {
    const pairs = caches.flatMap((cache) => {
      const layer = path.join(layers, sha256(cache).slice(0, 16));
      for (const part of ['upper', 'work']) fs.mkdirSync(path.join(layer, part), { recursive: true });
      return [cache, layer];
    });
    const script = ['/bin/sh', '-c', LAY_AND_HOLD, 'sh', ...pairs];
    const holder = await Holder.start(['bwrap', '--dev-bind', '/', '/', ...UNSHARED, '--', ...script]);
    const [pid = '', laid = ''] = holder.report.split(' ');
    const layered = caches.filter((_, index) => laid[index] === '+');
    return new Namespaces(holder, pid, layered);
  }

  private constructor(
    readonly holder: Holder,
    readonly pid: string,
    /** The caches that got a layer. */
    readonly layered: string[],
  ) {}

  /** Wraps `argv` so that it runs in them. */
  enter(argv: string[]): [string, ...string[]] {
    const spaces = ['--user', '--preserve-credentials', '--mount', '--net'];
    return ['nsenter', '--target', this.pid, ...spaces, '--', ...argv];
  }
}
