import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { Mutex } from 'async-mutex';
import { isWithin } from '../../base/absolute-paths.js';
import { hasCode, messageOf } from '../../base/errors.js';
import { platform } from '../../platform/platform.js';
import type { SandboxUnavailable } from '../../protocol/events/permissions.js';
import { bindsOf, type Mount } from '../bind.js';
import type { Loopback } from '../network/loopback.js';
import { NAME_SERVER, PrivateNetwork } from '../network/private-network.js';
import { programPath } from '../program-path.js';
import { runProcess, type ProcessOptions, type ProcessResult } from '../run-process.js';
import { networkEnv, probe, temporaryFolderIn, type SandboxBackend, type SandboxedCommand } from './backend.js';
import { cacheFolders, privateCaches } from './caches.js';
import { hostSockets, realPaths } from './hidden.js';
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
    const hidden = realPaths(request.hidden);
    const searched = searchPath(request.env);
    const temporary = temporaryFolderIn(this.scratch);
    const outer = realPaths(TEMPORARY).map((target) => ({ source: temporary, target, writable: true }));
    const shown = [...searched.flatMap(installationOf), ...realPaths(certificatesOf(request.env)).filter(isReplaced)];
    const resolver = realPaths(['/etc/resolv.conf']).map((target) => ({
      source: path.join(this.scratch, 'resolv.conf'),
      target,
    }));
    const isUnmounted = (file: string): boolean => !request.mounts.some(({ target }) => isWithin(target, file));
    const isOpen = (file: string): boolean => isUnmounted(file) && !hidden.some((above) => isWithin(above, file));
    const caches = overlaidCaches.filter(({ target }) => isOpen(target));
    const isUncached = (file: string): boolean => !caches.some(({ target }) => isWithin(target, file));
    const inner = [
      ...caches,
      ...shown
        .filter(isUnmounted)
        .filter(isUncached)
        .map((file) => ({ source: file, target: file, writable: false })),
      ...request.mounts,
    ];
    const isOwnFile = ({ target }: { target: string }): boolean =>
      isOpen(target) && !(isReplaced(target) && isUncached(target));
    const logins = request.loginCopies.filter(isOwnFile);
    const swapped = [...resolver, ...logins].map((file) => ({ ...file, writable: false }));
    const masked = pathsToMask([...hidden, ...realPaths(hostSockets())], inner, caches);
    const argv = [
      ...[programPath('bwrap'), ...isolation(), ...bindsOf(outer), '--tmpfs', '/run'],
      ...this.withMasks(inner, masked),
      ...bindsOf(swapped),
      ...['--chdir', request.cwd, '--', ...platform.shell().launch(request.command, request).argv],
    ];
    const env = {
      ...request.env,
      ...privateCaches(
        request.env,
        inner.flatMap(({ target, writable }) => (writable ? target : [])),
        '/tmp',
      ),
      ...networkEnv(request.network),
      PATH: searched.join(':'),
      TMPDIR: '/tmp',
    };
    // The PID namespace ends all daemons.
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

  loopback(): Loopback | undefined {
    return this.shared?.network;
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
    fs.mkdirSync(temporaryFolderIn(this.scratch), { recursive: true });
    fs.writeFileSync(path.join(this.scratch, 'empty'), '');
    fs.writeFileSync(path.join(this.scratch, 'resolv.conf'), `nameserver ${NAME_SERVER}\n`);
    const caches = cacheFolders(request.env).filter((cache) => !REPLACED.includes(cache));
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
    if (!platform.findProgram('nsenter'))
      return { kind: 'blocked', detail: l10n.t('nsenter is missing. Install the package util-linux.') };
    return await probe(namespaces.enter([programPath('bwrap'), ...isolation(), 'true']), '/');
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
function pathsToMask(hidden: string[], mounts: Mount[], caches: Mount[]): string[] {
  const copies = mounts.filter((mount) => mount.source !== mount.target && !caches.includes(mount));
  const isSeen = (file: string): boolean =>
    !copies.some(({ target }) => isWithin(target, file)) &&
    (!isReplaced(file) || mounts.some(({ target }) => isWithin(target, file)));
  const seen = [...new Set(hidden)].filter(isSeen);
  return seen.filter((file) => !seen.some((other) => other !== file && isWithin(other, file)));
}

function isReplaced(file: string): boolean {
  return REPLACED.some((folder) => isWithin(folder, file));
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
