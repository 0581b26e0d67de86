import path from 'node:path';
import { withMounts, type Mount } from '../../exec/bind.js';
import { git, repositoryNeutralEnv } from '../../exec/git.js';
import { runProcess, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import { systemShell } from '../../exec/shell.js';
import type { Events } from '../../store/events.js';
import type { ChangeSet, Overlay } from '../change-set.js';
import { statBelow } from '../disk.js';
import { connect, stoppable, type Connection } from '../thread/connect.js';
import { fingerprint } from '../version.js';
import { forEachPaced } from '../walk.js';
import type { Harvest } from './harvest.js';
import { relocatedEnv } from './relocate.js';
import type { Layout, ReplicaOptions, ReplicaTree } from './replica-tree.js';
import type { SizeBudget } from './size-budget.js';

export interface ReplicaParts {
  changes: ChangeSet;
  events: Events;
  /** One for all the replicas of a session. */
  budget: SizeBudget;
}

/** A disposable real copy in which commands run. Its files are kept by a `ReplicaTree` in the file thread. */
export class Replica {
  /** The workspace's copy. */
  readonly cwd: string;
  private overlay: Overlay = new Map();

  static async lease(options: ReplicaOptions, { changes, events, budget }: ReplicaParts): Promise<Replica> {
    /* eslint-disable @typescript-eslint/require-await -- every call from another thread is asynchronous */
    const files = connect('replica', options, {
      overlaid: async (file) => replica.overlay.get(file),
      hasRoomFor: async (paths) => changes.hasRoomFor(paths),
      stage: (file, seen, written) => changes.stage(file, seen, written),
      showProgress: async (done, total) => events.show({ type: 'copying', done, total }),
      async leaveOut(paths) {
        budget.leftOut.push(...paths);
        events.record({ type: 'left-out', paths });
      },
    });
    /* eslint-enable */
    const replica: Replica = new Replica(options, budget, files, await files.service.layout());
    return replica;
  }

  private constructor(
    private readonly options: ReplicaOptions,
    private readonly budget: SizeBudget,
    private readonly files: Connection<ReplicaTree>,
    private readonly layout: Layout,
  ) {
    this.cwd = path.resolve(layout.tree, layout.prefix);
  }

  /** Whether the file thread has ended, and with it all that was known of this copy. */
  get isLost(): boolean {
    return this.files.service.$closed;
  }

  /** Makes the replica the workspace plus `overlay`. Only the versions that it lacks cross to the thread. */
  async sync(overlay: Overlay, signal: AbortSignal): Promise<void> {
    const { service } = this.files;
    const stamps = new Map<string, string | undefined>();
    await forEachPaced(overlay, ([file, version]) => stamps.set(file, version && fingerprint(version)));
    this.overlay = overlay;
    await stoppable(service, signal, () => service.sync(stamps, this.budget));
  }

  async run(command: string, options: ProcessOptions): Promise<ProcessResult> {
    const { root, tree, real } = this.layout;
    const { workspace, isBound } = this.options;
    const argv = systemShell().argv(command);
    // The ceiling keeps git from finding, and writing to, a repository above the replica.
    const envAt = (cwd: string, top: string): NodeJS.ProcessEnv => ({
      ...repositoryNeutralEnv(),
      PWD: cwd,
      GIT_CEILING_DIRECTORIES: path.dirname(top),
    });
    if (isBound) {
      const mounts = [
        { source: root, target: real, writable: false },
        { source: tree, target: root, writable: true },
        ...this.dataMounts(),
      ];
      // Under the bind, all that a command starts dies with its PID namespace.
      return runProcess(
        withMounts(argv, workspace, mounts),
        { cwd: tree, env: envAt(workspace, root) },
        { ...options, mayLeaveDaemons: true },
      );
    }
    const asWorkspace = (output: string): string => output.replaceAll(tree, () => root);
    const env = relocatedEnv(envAt(this.cwd, tree), root, tree, this.cwd);
    const { end, output } = await runProcess(
      argv,
      { cwd: this.cwd, env },
      { ...options, onOutput: (text) => options.onOutput?.(asWorkspace(text)) },
    );
    return { end, output: asWorkspace(output) };
  }

  /** Stages what commands have changed since the last sync or harvest. */
  harvest(): Promise<Harvest> {
    return this.files.service.harvest();
  }

  /** Whether a command of this session made, changed or removed what is at this path of the workspace. */
  differsAt(file: string): Promise<boolean> {
    return this.files.service.differsAt(file);
  }

  /** Where the replica's HEAD and refs point. */
  refs(): Promise<string | undefined> {
    return git(this.layout.tree, '--git-dir=.git', 'rev-parse', 'HEAD', '--all');
  }

  release(): Promise<void> {
    return this.files.service.release().finally(() => this.files.close());
  }

  private dataMounts(): Mount[] {
    const { root } = this.layout;
    return this.budget.leftOut
      .filter(({ kind, path: file }) => kind === 'data' && statBelow(root, file))
      .map(({ path: file }) => ({ source: path.join(root, file), target: path.join(root, file), writable: false }));
  }
}
