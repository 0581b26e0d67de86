import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { SandboxUnavailable } from '../../protocol/events/permissions.js';
import { endpointsOf, LOOPBACK } from '../network/destinations.js';
import { Gateway } from '../network/gateway.js';
import { createHttpProxy, PROXY_USER, proxyEnv } from '../network/http-proxy.js';
import { usersProxy } from '../network/users-proxy.js';
import { runProcess, type ProcessOptions, type ProcessResult } from '../run-process.js';
import { systemShell } from '../shell.js';
import { networkEnv, probe, type SandboxBackend, type SandboxedCommand } from './backend.js';
import { privateCaches } from './caches.js';
import { realPaths } from './hidden.js';

const PROGRAM = '/usr/bin/sandbox-exec';

/** Later rules win. Other services would let a command open applications, or read the keychain. */
const BASE = [
  '(version 1)',
  '(deny default)',
  '(allow process-exec process-fork sysctl-read file-read* pseudo-tty ipc-posix-sem ipc-posix-shm)',
  '(allow signal process-info* (target same-sandbox))',
  '(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))',
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.FSEvents"))',
  '(allow network-bind network-inbound (local ip "localhost:*"))',
];
/** Programs that use the system's TLS check certificates through this service. */
const TLS = '(allow mach-lookup (global-name "com.apple.trustd.agent"))';

/** The sandbox of macOS. It cannot mount, so each requested mount is a folder at its own path. */
export class Seatbelt implements SandboxBackend {
  constructor(private readonly scratch: string) {}

  async run(request: SandboxedCommand, options: ProcessOptions): Promise<ProcessResult> {
    const temporary = path.join(this.scratch, 'tmp');
    fs.mkdirSync(temporary, { recursive: true });
    const mounts = [...request.mounts, { source: temporary, target: temporary, writable: true }];
    const writable = mounts.filter((mount) => mount.writable).map(({ target }) => target);
    const env = {
      ...request.env,
      ...privateCaches(request.env, writable, temporary),
      ...networkEnv(request.network),
      TMPDIR: temporary,
    };
    const hidden = realPaths([...request.hidden, ...request.loginCopies.map(({ target }) => target)]);
    const run = (proxyPorts: number[], variables: NodeJS.ProcessEnv): Promise<ProcessResult> => {
      const flags = seatbeltFlags({ mounts, hidden, ports: [...request.network.portsOf(LOOPBACK), ...proxyPorts] });
      const place = { cwd: request.cwd, env: { ...env, ...variables } };
      return runProcess([PROGRAM, ...flags, '--', ...systemShell().argv(request.command)], place, options);
    };
    if (request.network.policy.allowed.flatMap(endpointsOf).every(({ host }) => host === LOOPBACK)) return run([], {});

    // The proxy is on the machine's own loopback, so a password keeps other processes from using it.
    const gateway = new Gateway();
    gateway.add(request.network);
    const password = randomUUID();
    const proxy = await createHttpProxy(gateway, usersProxy, password);
    await proxy.listen();
    const variables = proxyEnv(`http://${PROXY_USER}:${password}@127.0.0.1:${proxy.port}`, env);
    return run([proxy.port], { ...variables, NODE_USE_ENV_PROXY: '1' }).finally(() => proxy.close(true));
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}

type ProfileOptions = Pick<SandboxedCommand, 'mounts' | 'hidden'> & { ports: number[] };

/** Paths go in as parameters, and never into the profile's text. */
export function seatbeltFlags({ mounts, hidden, ports }: ProfileOptions): string[] {
  const places = [
    ...mounts.map(({ target, writable }) => ({
      target,
      rule: `allow file-read-data${writable ? ' file-write*' : ''}`,
    })),
    // A program looks at each folder above its own, so their names stay readable.
    ...hidden.map((target) => ({ target, rule: 'deny file-read-data file-write*' })),
  ].sort((a, b) => a.target.length - b.target.length);
  const profile = [
    ...BASE,
    ...places.map(({ rule }, index) => `(${rule} (subpath (param "P${index}")))`),
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
    ...(ports.length > 0 ? [TLS] : []),
  ];
  return ['-p', profile.join('\n'), ...places.map(({ target }, index) => `-DP${index}=${target}`)];
}

/** Seatbelt fails inside another sandbox, and for a profile that this version of macOS does not accept. */
export function probeSeatbelt(): Promise<SandboxUnavailable | undefined> {
  const flags = seatbeltFlags({ mounts: [], hidden: ['/var/empty'], ports: [1] });
  return probe([PROGRAM, ...flags, '--', '/usr/bin/true']);
}
