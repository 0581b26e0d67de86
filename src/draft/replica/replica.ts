import path from 'node:path';
import type { Mount } from '../../exec/bind.js';
import { hasSucceeded, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import type { Events, LeftOut } from '../../store/events.js';
import type { ChangeSet } from '../change-set.js';
import type { ContentId } from '../content-id.js';
import { statBelow } from '../disk.js';
import { stampsOf, type Overlay } from '../snapshot.js';
import { connect, stoppable, type Connection } from '../thread/connect.js';
import type { Harvest } from './harvest.js';
import { ReplicaShell, type Terms } from './replica-shell.js';
import type { Layout, ReplicaOptions, ReplicaTree } from './replica-tree.js';
import type { SizeBudget } from './size-budget.js';

export interface ReplicaParts {
  changes: Pick<ChangeSet, 'hasRoomFor' | 'stage'>;
  events: Events;
  /** One for all the replicas of a session. */
  budget: SizeBudget;
}

const REFS_TIMEOUT_MS = 10_000;

/** A disposable real copy in which commands run. Its files are kept by a `ReplicaTree` in the file thread. */
export class Replica {
  /** The workspace's copy. */
  readonly cwd: string;
  private readonly shell: ReplicaShell;
  private overlay: Overlay = new Map();
  private gitObjects: Mount[] = [];
  private leftOut: LeftOut[] = [];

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
    readonly options: ReplicaOptions,
    private readonly budget: SizeBudget,
    private readonly files: Connection<ReplicaTree>,
    private readonly layout: Layout,
  ) {
    this.cwd = path.resolve(layout.tree, layout.prefix);
    this.shell = new ReplicaShell(options, layout);
  }

  /** Whether the file thread has ended, and with it all that was known of this copy. */
  get isLost(): boolean {
    return this.files.service.$closed;
  }

  /**
   * Makes the replica the workspace plus `overlay`. Only the versions that it lacks cross to the thread. A check's
   * replica answers with what it then holds.
   */
  async sync(overlay: Overlay, signal: AbortSignal): Promise<ContentId | undefined> {
    const { service } = this.files;
    const stamps = await stampsOf(overlay);
    this.overlay = overlay;
    const { gitObjects, leftOut, id } = await stoppable(service, signal, () => service.sync(stamps, this.budget));
    this.gitObjects = gitObjects;
    this.leftOut = leftOut;
    return id;
  }

  run(command: string, terms: Terms, options: ProcessOptions): Promise<ProcessResult> {
    return this.shell.run(command, terms, { gitObjects: this.gitObjects, data: this.dataMounts() }, options);
  }

  /** The text of each XML or TRX file that has been written since the last sync. */
  async writtenReports(): Promise<string[]> {
    const { root, tree } = this.layout;
    return (await this.files.service.writtenReports()).map((text) => text.replaceAll(tree, () => root));
  }

  built(): Promise<string[]> {
    return this.files.service.built();
  }

  /** Stages what commands have changed since the last sync or harvest, or else has the next sync undo it. */
  harvest(keepsChanges: boolean): Promise<Harvest> {
    return this.files.service.harvest(keepsChanges);
  }

  /** Whether a command of this session made, changed or removed what is at this path of the workspace. */
  differsAt(file: string): Promise<boolean> {
    return this.files.service.differsAt(file);
  }

  /** Where the replica's HEAD and refs point. Its git settings are the model's to write, so git runs as a command does. */
  async refs(terms: Terms): Promise<string> {
    const options = { timeoutMs: REFS_TIMEOUT_MS, signal: new AbortController().signal, keepsWhole: true };
    const { end, whole = '' } = await this.run('git rev-parse HEAD --all', terms, options);
    return hasSucceeded(end) ? whole : '';
  }

  async release(): Promise<void> {
    await this.shell.close();
    if (!this.isLost) await this.files.service.release().finally(() => this.files.close());
  }

  private dataMounts(): Mount[] {
    const { root } = this.layout;
    return this.leftOut
      .filter(({ kind, path: file }) => kind === 'data' && statBelow(root, file))
      .map(({ path: file }) => ({ source: path.join(root, file), target: path.join(root, file), writable: false }));
  }
}
