import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { platform } from '../../platform/platform.js';
import type { SandboxUnavailable } from '../../protocol/events/permissions.js';
import { endpointsOf, LOOPBACK } from '../network/destinations.js';
import { Gateway } from '../network/gateway.js';
import { createHttpProxy, PROXY_USER, proxyEnv } from '../network/http-proxy.js';
import { hostLoopback, type Loopback } from '../network/loopback.js';
import { portsOfGroups, servedPorts } from '../network/tcp-table.js';
import { usersProxy } from '../network/users-proxy.js';
import { runProcess, type ProcessOptions, type ProcessResult } from '../run-process.js';
import { networkEnv, probe, temporaryFolderIn, type SandboxBackend, type SandboxedCommand } from './backend.js';
import { realPaths } from './hidden.js';
import { privateStores } from './private-stores.js';
import { seatbeltEnv } from './seatbelt-env.js';
import { seatbeltFlags } from './seatbelt-profile.js';

const PROGRAM = '/usr/bin/sandbox-exec';

/** The sandbox of macOS. It cannot mount, so each requested mount is a folder at its own path. */
export class Seatbelt implements SandboxBackend {
  /** The process groups of the commands that run now. */
  private readonly running = new Set<number>();

  constructor(
    private readonly scratch: string,
    private readonly program = PROGRAM,
  ) {}

  async run(request: SandboxedCommand, options: ProcessOptions): Promise<ProcessResult> {
    const { network } = request;
    const hasHosts = network.policy.allowed.flatMap(endpointsOf).some(({ host }) => host !== LOOPBACK);
    // With proxy variables, tests that mock HTTP can fail. So a command without hosts gets them only to be watched.
    if (!hasHosts && !network.policy.watchedPorts)
      return this.start(request, options, { ports: [], env: {}, hasHosts });

    // The proxy is on the machine's own loopback, so a password keeps other processes from using it.
    const gateway = new Gateway();
    gateway.add(network);
    const password = randomUUID();
    const proxy = await createHttpProxy(gateway, usersProxy, { password });
    await proxy.listen();
    const url = `http://${PROXY_USER}:${password}@127.0.0.1:${proxy.port}`;
    const env = { ...proxyEnv(url, request.env), NODE_USE_ENV_PROXY: '1' };
    return this.start(request, options, { ports: [proxy.port], env, hasHosts }).finally(() => proxy.close(true));
  }

  loopback(): Loopback {
    return hostLoopback(() => portsOfGroups([...this.running]));
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private async start(
    request: SandboxedCommand,
    options: ProcessOptions,
    proxy: { ports: number[]; env: NodeJS.ProcessEnv; hasHosts: boolean },
  ): Promise<ProcessResult> {
    const { command, cwd, network } = request;
    const temporary = temporaryFolderIn(this.scratch);
    const programs = path.join(this.scratch, 'bin');
    fs.mkdirSync(temporary, { recursive: true });
    const writable = [...request.mounts.flatMap((mount) => (mount.writable ? mount.target : [])), temporary];
    const folder = path.join(this.scratch, 'stores');
    const stores = await privateStores(request.env, { cwd, allowed: network.policy.allowed, writable, folder });
    const mounts = [
      ...request.mounts,
      ...[temporary, ...stores.folders].map((target) => ({ source: target, target, writable: true })),
      { source: programs, target: programs, writable: false },
    ];
    const env = {
      ...seatbeltEnv(request.env, { writable, temporary, programs }),
      ...stores.variables,
      ...networkEnv(network),
      ...proxy.env,
    };

    // The loopback is the machine's own, so what listens there already is the user's, unless an earlier command started it.
    const [served, own] = await Promise.all([servedPorts(), portsOfGroups([...this.running])]);
    network.ownPorts = own;
    network.isBlind = true;
    const flags = seatbeltFlags({
      mounts,
      hidden: realPaths([...request.hidden, ...request.loginCopies.map(({ target }) => target)]),
      openPorts: [...network.portsOf(LOOPBACK), ...proxy.ports],
      closedPorts: served?.filter((port) => !own.includes(port)),
      hasHosts: proxy.hasHosts,
    });
    let group = 0;
    const onSpawn = (pid: number): void => {
      this.running.add((group = pid));
      options.onSpawn?.(pid);
    };
    const { argv } = platform.shell().launch(command, { env });
    return runProcess([this.program, ...flags, '--', ...argv], { cwd, env }, { ...options, onSpawn }).finally(() =>
      this.running.delete(group),
    );
  }
}

/** Seatbelt fails inside another sandbox, and for a profile that this version of macOS does not accept. */
export function probeSeatbelt(): Promise<SandboxUnavailable | undefined> {
  const mounts = [{ source: '/var/empty', target: '/var/empty', writable: true }];
  const flags = seatbeltFlags({ mounts, hidden: ['/var/root'], openPorts: [1], closedPorts: [2], hasHosts: true });
  return probe([PROGRAM, ...flags, '--', '/usr/bin/true']);
}
