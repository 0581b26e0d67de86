import fs from 'node:fs';
import path from 'node:path';
import { formatSettings, type Setting } from '../../../exec/git-config.js';
import { gitList } from '../../../exec/git.js';
import { singleQuoted } from '../../../platform/posix/shells.js';
import { removeTree } from '../reset.js';
import { copyHistory, extendHistory, RECENT_COMMITS, type History, type HistoryRequest } from './history.js';
import { ObjectStore } from './object-store.js';

/** A history within both limits is copied in about half a second. */
const MAX_AWAITED_OBJECTS = 30_000;
const MAX_AWAITED_KIB = 50_000;
/** This name sorts after `origin` and `upstream`, for scripts that take the first remote. */
const REMOTE = 'remote.waiting-for-history';

export interface CopiedHistory extends History {
  alternates: string[];
  /** The settings that the replica's config starts with. */
  settings: Setting[];
}

interface Background {
  /** The newest request. The copying repeats until it has finished this request. */
  request: HistoryRequest;
  stopper: AbortController;
  ended: Promise<void>;
}

/**
 * Keeps a copy of a repository's history without its secret files. No command waits for a large history. The replica gets
 * every commit and the files of the latest, and is a partial clone until the rest has been copied in the background.
 */
export class HistoryCopy {
  private background: Background | undefined;
  private finished: History | undefined;
  /** This folder is emptied whenever the copy starts over, as when more paths become secret. */
  readonly whole: string;
  private readonly recent: string;
  /** Exists while the work goes on in the background. */
  private readonly waitConfig: string;

  /** `seenAt` gives the path at which commands see a file in `folder`. */
  constructor(
    folder: string,
    private readonly seenAt: (file: string) => string,
  ) {
    this.whole = path.join(folder, 'whole');
    this.recent = path.join(folder, 'recent');
    this.waitConfig = path.join(folder, 'wait.config');
  }

  async update(request: HistoryRequest): Promise<CopiedHistory> {
    if (this.background?.request.rules !== request.rules) await this.close();
    this.finished = undefined;
    if (this.background) this.background.request = request;
    else {
      await removeTree(this.recent);
      const whole =
        (await extendHistory(request, this.whole)) ??
        ((await isLarge(request)) ? undefined : await copyHistory(request, this.whole, 'whole'));
      if (whole) return { ...whole, alternates: whole.store.alternates, settings: [] };
      this.start(request);
    }
    const recent = await copyHistory(request, this.recent, 'recent');
    const { alternates } = new ObjectStore(this.whole, request.source, request.signal);
    return {
      ...recent,
      alternates: [...recent.store.alternates, ...alternates],
      settings: [['include.path', this.seenAt(this.waitConfig)]],
    };
  }

  /** The whole history, once, after it has been copied in the background. */
  takeFinished(): History | undefined {
    const { finished } = this;
    this.finished = undefined;
    return finished;
  }

  async close(): Promise<void> {
    this.background?.stopper.abort();
    await this.background?.ended;
    fs.rmSync(this.waitConfig, { force: true });
  }

  private start(request: HistoryRequest): void {
    fs.mkdirSync(path.dirname(this.waitConfig), { recursive: true });
    fs.writeFileSync(this.waitConfig, formatSettings(this.waitSettings()));
    const background: Background = { request, stopper: new AbortController(), ended: Promise.resolve() };
    this.background = background;
    background.ended = this.copyRest(background);
  }

  private async copyRest(background: Background): Promise<void> {
    const { signal } = background.stopper;
    try {
      let history: History | undefined;
      // A command is waiting for the tree, which needs all cores.
      await background.request.treeIsReady;
      for (let done: HistoryRequest | undefined; done !== background.request;) {
        done = background.request;
        const request = { ...done, signal, onProgress: () => undefined };
        history =
          (history && (await extendHistory(request, this.whole))) ?? (await copyHistory(request, this.whole, 'whole'));
      }
      this.finished = history;
    } catch {
      // Git names the object that a command lacks, and the next update tries again.
    } finally {
      this.background = undefined;
      fs.rmSync(this.waitConfig, { force: true });
    }
  }

  /** Git asks this remote for an object that it lacks, and the remote answers when the copy is whole. */
  private waitSettings(): Setting[] {
    const notice = 'echo "Waiting for older history to be copied into the draft." >&2';
    const wait = `while [ -e ${singleQuoted(this.seenAt(this.waitConfig))} ]; do sleep 1; done`;
    return [
      [`${REMOTE}.url`, this.seenAt(this.whole)],
      [`${REMOTE}.uploadpack`, `${notice}; ${wait}; git upload-pack`],
      [`${REMOTE}.promisor`, 'true'],
      [`${REMOTE}.partialclonefilter`, 'blob:none'],
      [`${REMOTE}.skipfetchall`, 'true'],
    ];
  }
}

/** In a history as short as a shallow clone's, the recent part is the whole. */
async function isLarge({ source, signal }: HistoryRequest): Promise<boolean> {
  const commits = await gitList(
    { cwd: source.workTree, signal },
    'rev-list',
    '--ignore-missing',
    '--all',
    `--max-count=${RECENT_COMMITS + 1}`,
  );
  if (commits.length <= RECENT_COMMITS) return false;
  const totals = { objects: 0, kib: 0 };
  for (const folder of source.objects) {
    const call = { cwd: source.workTree, env: { GIT_OBJECT_DIRECTORY: folder }, signal };
    for (const line of await gitList(call, 'count-objects', '-v')) {
      const [name, value] = line.split(': ');
      if (name === 'count' || name === 'in-pack') totals.objects += Number(value);
      if (name === 'size' || name === 'size-pack') totals.kib += Number(value);
    }
  }
  return totals.objects > MAX_AWAITED_OBJECTS || totals.kib > MAX_AWAITED_KIB;
}
