import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { Mutex } from 'async-mutex';
import { messageOf, Refusal } from '../../base/errors.js';
import { WHOLE_NETWORK } from '../network/destinations.js';
import { hasInput, runProcess, UNATTENDED, type ProcessOptions, type ProcessResult } from '../run-process.js';
import { runProgram } from '../run-program.js';
import { networkEnv, temporaryFolderIn, type SandboxBackend, type SandboxedCommand } from './backend.js';
import { KeepAliveProcess } from './keep-alive-process.js';

export interface ContainerImage {
  engine: 'podman' | 'docker';
  image: string;
}

const BASH_OR_SH = 'if command -v bash >/dev/null; then exec bash -c "$0"; else exec sh -c "$0"; fi';

/** Runs each command in a container of its own, which has the image, the requested mounts, and none of the host's variables. */
export class Container implements SandboxBackend {
  /** Commands join this container's loopback and PID namespace, so that they end with it even if the host is killed. */
  private keepAlive: KeepAliveProcess | undefined;
  private keepAliveName = '';
  private readonly lock = new Mutex();

  constructor(
    private readonly scratch: string,
    private readonly container: ContainerImage,
  ) {}

  async run({ command, cwd, mounts, network }: SandboxedCommand, options: ProcessOptions): Promise<ProcessResult> {
    const keepAlive = `container:${await this.lock.runExclusive(() => this.startKeepAlive())}`;
    const name = `tiller-${randomUUID()}`;
    const temporary = { source: temporaryFolderIn(this.scratch), target: '/tmp', writable: true };
    fs.mkdirSync(path.join(temporary.source, '.home'), { recursive: true });
    const given = { ...UNATTENDED, ...options.env, ...networkEnv(network) };
    const isOnline = network.policy.allowed.includes(WHOLE_NETWORK);
    const flags = [
      ...['--pid', keepAlive, ...(isOnline ? [] : ['--network', keepAlive]), '--workdir', cwd],
      ...(hasInput(options) ? ['--interactive'] : []),
      ...[temporary, ...mounts].flatMap(({ source, target, writable }) => [
        '--mount',
        ['type=bind', field(`source=${source}`), field(`target=${target}`), ...(writable ? [] : ['readonly'])].join(),
      ]),
      // A name alone passes on the value that the engine's own process has.
      ...[...Object.keys(given), 'CI', 'HOME=/tmp/.home'].flatMap((variable) => ['--env', variable]),
    ];
    const argv = this.argv(name, flags, [BASH_OR_SH, command]);
    const place = { cwd: '/', env: { ...process.env, ...given } };
    const result = await runProcess(argv, place, { ...options, mayLeaveDaemons: true });
    // Killing the engine's client leaves the container running.
    if (result.end.kind !== 'exited')
      await runProgram(this.container.engine, ['kill', name], { cwd: '/', reject: false });
    return result;
  }

  loopback(): never {
    throw new Refusal(l10n.t("In the sandbox mode 'container', only commands can reach the draft's servers."));
  }

  async close(): Promise<void> {
    await this.lock.runExclusive(() => this.keepAlive?.stop());
  }

  private async startKeepAlive(): Promise<string> {
    if (this.keepAlive?.isAlive) return this.keepAliveName;
    const { engine, image } = this.container;
    this.keepAliveName = `tiller-${randomUUID()}`;
    const argv = this.argv(this.keepAliveName, ['--interactive', '--network', 'none'], ['echo ready; exec cat']);
    this.keepAlive = await KeepAliveProcess.start(argv).catch((cause: unknown) => {
      throw new Refusal(`${engine} cannot start a container of ${image}. ${messageOf(cause)}`, { cause });
    });
    return this.keepAliveName;
  }

  /** Nothing is pulled unasked. Podman maps the user to root by itself, and Docker must be told who owns the replica. */
  private argv(name: string, flags: string[], script: string[]): [string, ...string[]] {
    const { engine, image } = this.container;
    const user = engine === 'docker' ? `${process.getuid?.() ?? 0}:${process.getgid?.() ?? 0}` : '0';
    const confined = ['--user', user, '--cap-drop', 'ALL', '--security-opt', 'no-new-privileges'];
    const disposable = ['--rm', '--pull', 'never', '--name', name, '--security-opt', 'label=disable'];
    return [engine, 'run', ...disposable, ...confined, ...flags, '--entrypoint', 'sh', '--', image, '-c', ...script];
  }
}

/** The value of `--mount` is a row of CSV. */
function field(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}
