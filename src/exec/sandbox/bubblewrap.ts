import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Mutex } from 'async-mutex';
import { hasCode, messageOf } from '../../base/errors.js';
import type { SandboxUnavailable } from '../../protocol/events/permissions.js';
import { bindsOf, type Mount } from '../bind.js';
import { NAME_SERVER, PrivateNetwork } from '../network/private-network.js';
import { runProcess, type ProcessOptions, type ProcessResult } from '../run-process.js';
import { systemShell } from '../shell.js';
import { networkEnv, probe, type SandboxBackend, type SandboxedCommand } from './backend.js';
import { cacheFolders, privateCaches } from './caches.js';
import { hostSockets, isInside, realPaths } from './hidden.js';
import { Namespaces } from './namespaces.js';

const TEMPORARY = ['/tmp', '/var/tmp'];
/** Daemons keep their sockets in /run. */
const REPLACED = [...TEMPORARY, '/run'];

/** Linux's sandbox. The whole machine is readable, and only the requested mounts keep writes. */
export class Bubblewrap implements SandboxBackend {
  private shared: { namespaces: Namespaces; network: PrivateNetwork } | undefined;
  private readonly lock = new Mutex();

  constructor(private readonly scratch: string) {}

  async run(request: SandboxedCommand, options: ProcessOptions): Promise<ProcessResult> {
    const { namespaces, network } = await this.lock.runExclusive(() => this.prepare(request));
    const { overlaidCaches } = namespaces;
    const searched = searchPath(request.env);
    const outer = [
      ...overlaidCaches.map((cache) => ({ source: cache, target: cache, writable: true })),
      ...realPaths(TEMPORARY).map((target) => ({ source: path.join(this.scratch, 'tmp'), target, writable: true })),
    ];
    const shown = [...searched.flatMap(installationOf), ...realPaths(certificatesOf(request.env)).filter(isReplaced)];
    const resolver = realPaths(['/etc/resolv.conf']).map((target) => ({
      source: path.join(this.scratch, 'resolv.conf'),
      target,
    }));
    const isUnmounted = (file: string): boolean => !request.mounts.some(({ target }) => isInside(target, file));
    const inner = [
      ...shown.filter(isUnmounted).map((file) => ({ source: file, target: file, writable: false })),
      ...request.mounts,
    ];
    const isOwnFile = ({ target }: { target: string }): boolean =>
      isUnmounted(target) && !isReplaced(target) && !request.hidden.some((above) => isInside(above, target));
    const logins = request.loginCopies.filter(isOwnFile);
    const swapped = [...resolver, ...logins].map((file) => ({ ...file, writable: false }));
    const masked = pathsToMask(realPaths([...request.hidden, ...hostSockets()]), inner);
    const argv = [
      ...['bwrap', ...isolation(), ...bindsOf(outer), '--tmpfs', '/run'],
      ...this.withMasks(inner, masked),
      ...bindsOf(swapped),
      ...['--chdir', request.cwd, '--', ...systemShell().argv(request.command)],
    ];
    const env = {
      ...request.env,
      ...privateCaches(request.env, [...overlaidCaches, ...writableOf(request)], '/tmp'),
      ...networkEnv(request.network),
      PATH: searched.join(':'),
      TMPDIR: '/tmp',
    };
    // From the replica, a relative PATH could find a bwrap that the model made. The PID namespace ends all daemons.
    const result = await network.during(request.network, env, (proxy) => {
      const place = { cwd: '/', env: { ...env, ...proxy } };
      return runProcess(namespaces.enter(argv), place, { ...options, mayLeaveDaemons: true });
    });
    // A path can go between its listing and its mount, as a socket does when its server ends. The command has not started then.
    const unmounted = /^bwrap: Can't [^/]*(\/.*): [^:\n]*\n?$/.exec(result.output)?.[1];
    const hasFailed = result.end.kind === 'exited' && result.end.code === 1;
    const hasGone = hasFailed && masked.some((file) => file === unmounted && !fs.existsSync(file));
    return hasGone ? this.run(request, options) : result;
  }

  close(): Promise<void> {
    return this.lock.runExclusive(async () => {
      await this.shared?.network.close();
      await this.shared?.namespaces.keepAlive.stop();
    });
  }

  private async prepare(request: SandboxedCommand): Promise<NonNullable<Bubblewrap['shared']>> {
    if (this.shared?.namespaces.keepAlive.isAlive) return this.shared;
    await this.shared?.network.close();
    fs.mkdirSync(path.join(this.scratch, 'tmp'), { recursive: true });
    fs.writeFileSync(path.join(this.scratch, 'empty'), '');
    fs.writeFileSync(path.join(this.scratch, 'resolv.conf'), `nameserver ${NAME_SERVER}\n`);
    // An overlay would swallow what is written to a mount below it.
    const taken = [this.scratch, ...writableOf(request)];
    const overlaps = (cache: string): boolean => taken.some((at) => isInside(cache, at) || isInside(at, cache));
    const caches = cacheFolders().filter((cache) => !overlaps(cache));
    const namespaces = await Namespaces.create(caches, path.join(this.scratch, 'layers'));
    this.shared = { namespaces, network: new PrivateNetwork((argv) => namespaces.enter(argv), namespaces.pid) };
    return this.shared;
  }

  /** Outer paths go first, so that a mount shows through a hidden folder, and a hidden path stays so inside a mount. */
  private withMasks(mounts: Mount[], masked: string[]): string[] {
    const masks = masked.map((target) => {
      const isFolder = fs.statSync(target, { throwIfNoEntry: false })?.isDirectory();
      const flags = isFolder ? ['--tmpfs', target] : ['--ro-bind', path.join(this.scratch, 'empty'), target];
      return { target, flags };
    });
    return [...mounts.map((mount) => ({ target: mount.target, flags: bindsOf([mount]) })), ...masks]
      .sort((a, b) => a.target.length - b.target.length)
      .flatMap(({ flags }) => flags);
  }
}

/** Why this user cannot have the sandbox, or undefined if it works. */
export async function probeBubblewrap(): Promise<SandboxUnavailable | undefined> {
  let namespaces: Namespaces | undefined;
  try {
    namespaces = await Namespaces.create([], os.tmpdir());
    return await probe(namespaces.enter(['bwrap', ...isolation(), 'true']), '/');
  } catch (error) {
    return hasCode(error, 'ENOENT') ? { kind: 'missing' } : { kind: 'blocked', detail: messageOf(error) };
  } finally {
    await namespaces?.keepAlive.stop();
  }
}

/** Root keeps no capability, or it could mount the machine writable again. */
function isolation(): string[] {
  const user = ['--uid', String(process.getuid?.()), '--gid', String(process.getgid?.()), '--cap-drop', 'ALL'];
  const unshared = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--die-with-parent'];
  return [...unshared, ...user, '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];
}

/** The hidden paths that a command could otherwise see, without those that lie inside another. */
function pathsToMask(hidden: string[], mounts: Mount[]): string[] {
  const copies = mounts.filter(({ source, target }) => source !== target);
  const isSeen = (file: string): boolean =>
    !copies.some(({ target }) => isInside(target, file)) &&
    (!isReplaced(file) || mounts.some(({ target }) => isInside(target, file)));
  const seen = hidden.filter(isSeen);
  return seen.filter((file) => !seen.some((other) => other !== file && isInside(other, file)));
}

function isReplaced(file: string): boolean {
  return REPLACED.some((folder) => isInside(folder, file));
}

function writableOf({ mounts }: SandboxedCommand): string[] {
  return mounts.filter(({ writable }) => writable).map(({ target }) => target);
}

/** The files in which the user keeps the certificates that they trust, such as their company's. */
function certificatesOf(env: NodeJS.ProcessEnv): string[] {
  const names = Object.keys(env).filter((name) =>
    /CA_?(CERTS|BUNDLE|INFO|FILE)$|^SSL_CERT_(FILE|DIR)$|^PIP_CERT$/i.test(name),
  );
  return names.flatMap((name) => env[name] ?? []).filter((file) => path.isAbsolute(file) && !REPLACED.includes(file));
}

/** Version managers such as fnm put a link in /run or /tmp on the PATH. */
function searchPath({ PATH = '' }: NodeJS.ProcessEnv): string[] {
  return PATH.split(':').map((folder) => (isReplaced(folder) && realPaths([folder])[0]) || folder);
}

/** A toolchain that is itself installed in a replaced folder stays readable, with the libraries beside its `bin`. */
function installationOf(folder: string): string[] {
  const prefix = folder.replace(/\/bin$/, '');
  const shown = REPLACED.includes(prefix) ? folder : prefix;
  return isReplaced(shown) && !REPLACED.includes(shown) ? realPaths([shown]) : [];
}
