import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { sha256 } from '../../../base/hash.js';
import { formatSettings, withoutCredentials, type Setting } from '../../../exec/git-config.js';
import { gitOutput } from '../../../exec/git.js';
import { stampAt } from '../../files/repository.js';
import { removeTree } from '../reset.js';
import { inPinnedFolder, removeCopy } from '../tree-files.js';
import type { PathMap } from '../unbound/path-map.js';
import { copyGitFiles, listGitFiles, type GitFiles } from './git-files.js';
import { HistoryCopy } from './history-copy.js';
import type { History, HistoryJob } from './history.js';
import { encryptingFilters, keylessSettings, recordFilters } from './keyless-filter.js';
import { lendLfs } from './lfs.js';
import { asLines, createBareRepository } from './object-store.js';
import { withRefsAsFiles } from './reftable.js';
import { isRelativeAddress, replicaSettings } from './safe-settings.js';
import { readSource, type Source } from './source.js';
import { carryStashes, stashesIn } from './stashes.js';

export interface GitCopyOptions {
  /** The user's folder, and its copy. */
  repository: string;
  copy: string;
  /** A folder of Tiller's for this repository, which commands can only read. */
  folder: string;
  /** The path at which commands see one of the user's folders. */
  seenAt: (folder: string) => string;
  /** Where commands do not see the copy at the user's path, this makes text name the copy. */
  moved: PathMap | undefined;
  /** Whether what commands do to it lasts until the user's repository changes. Else the next sync undoes it. */
  keepsChanges: boolean;
}

export interface GitCopyJob extends Pick<HistoryJob, 'rules' | 'onProgress' | 'signal'> {
  /** Changes whenever the global settings do. */
  globalStamp: string;
  /** Absent where nothing is closed, as for a check with real secrets. */
  isClosed: ((file: string) => boolean) | undefined;
  /** Settles when the work tree has been copied. A first copy is built meanwhile, and put in place then. */
  treeIsReady: Promise<unknown>;
}

/** Each is a file. Git shows the note of any other closed blob in a diff, and an error when asked for the blob itself. */
const MAX_REPLACED = 500;

/** The .git of one repository in a replica: all of the user's, less what is unsafe. */
export class GitCopy {
  source: Source | undefined;
  /** The user's folders that the copy reads. */
  borrowed: string[] = [];
  private copied: { original: string; copy: string; stashes: string[] } | undefined;
  private staged: { stamp: string | undefined; digest: string } | undefined;
  private readonly gitDir: string;
  private readonly history: HistoryCopy;

  constructor(private readonly options: GitCopyOptions) {
    this.gitDir = path.join(options.copy, '.git');
    this.history = new HistoryCopy(options.folder, options.seenAt);
  }

  /** Copies afresh if the user's repository has moved on. */
  async sync(job: GitCopyJob): Promise<void> {
    const { source: known, copied, gitDir } = this;
    // A later sync looks at the copy, and the way to that may still lead through a link that a command made.
    if (copied) await job.treeIsReady;
    const isThere = fs.lstatSync(gitDir, { throwIfNoEntry: false })?.isDirectory() ?? false;
    const isCurrent = known && copied?.original === (await this.stampOf(known, listGitFiles(known), job));
    if (isCurrent && isThere && copied.copy === this.stampOfCopy(known)) {
      const whole = job.isClosed && this.history.takeFinished();
      if (whole) await this.lendLargeFiles(known, whole, job.signal);
      return;
    }

    const source = (this.source = await readSource(this.options.repository));
    if (!source) return job.treeIsReady.then(() => removeCopy(gitDir));
    const next = path.join(this.options.folder, 'next');
    const scratch = path.join(this.options.folder, 'scratch');
    await removeTree(next);
    fs.mkdirSync(path.join(next, 'objects', 'info'), { recursive: true });
    const files = listGitFiles(source);
    const original = await this.stampOf(source, files, job);
    try {
      await this.build(next, source, await withRefsAsFiles(files, source, scratch, job.signal), job);
    } catch (error) {
      job.signal.throwIfAborted();
      if (copied && isThere) throw error;
      // Other commands still run. Every git command stops at this setting, and prints its value.
      const cause = `The user's repository could not be copied. ${withoutCredentials(messageOf(error))}`;
      createBareRepository(next, 'sha1', [['core.bare', cause]]);
      return await this.replaceWith(next, job);
    } finally {
      await removeTree(scratch);
    }
    const stashes = stashesIn(next);
    if (copied && isThere && this.options.keepsChanges) await carryStashes(gitDir, next, copied.stashes);
    await this.replaceWith(next, job);
    this.copied = { original, copy: this.stampOfCopy(source), stashes };
  }

  close(): Promise<void> {
    return this.history.close();
  }

  /** Commands can write to the replica, so the copy is made elsewhere, and no git of Tiller's runs in it afterwards. */
  private async build(next: string, source: Source, files: GitFiles, job: GitCopyJob): Promise<void> {
    const { folder, seenAt } = this.options;
    const { isClosed, signal } = job;
    const filters = encryptingFilters(source);
    const rules = [job.rules, source.commonDir, source.objectFormat, stampAt(path.join(source.commonDir, 'shallow'))];
    const tables = path.join(this.history.whole, 'filters');
    const request: HistoryJob = {
      source,
      files,
      rules: JSON.stringify([...rules, filters]),
      isClosed: isClosed ?? (() => false),
      watchesOpenFiles: filters.length > 0,
      async onWatched(found, stop) {
        if (filters.length > 0) await recordFilters(filters, tables, { source, history: found, signal: stop });
      },
      onProgress: job.onProgress,
      signal,
    };
    const history = isClosed || filters.length > 0 ? await this.history.update(request) : undefined;

    const hasClosedFiles = history && (history.closed.length > 0 || history.extent === 'recent');
    const adapt = (file: string, text: string): string | undefined => {
      if (isClosed && hasClosedFiles && quotesClosedFile(file, text, isClosed)) return undefined;
      return file.startsWith('hooks/') ? this.relocate(text, 'latin1') : text;
    };
    await copyGitFiles(files, { to: next, workTree: source.workTree, adapt, signal });
    const settings = [...(history?.settings ?? []), ...this.settings(source, filters, seenAt(tables))];
    fs.writeFileSync(path.join(next, 'config'), formatSettings(settings));

    const alternates = [...(history?.alternates ?? source.objects)];
    this.borrowed = history ? [] : [...source.objects];
    if (await this.lendLargeFiles(source, history, signal)) alternates.push(path.join(folder, 'objects'));
    const borrow = (folders: string[]): void =>
      fs.writeFileSync(path.join(next, 'objects/info/alternates'), asLines(folders));
    borrow(alternates);
    if (history && isClosed) await hideClosedFiles(next, history, isClosed, signal);
    borrow(alternates.map(seenAt));
  }

  /** Whether the repository has any. */
  private async lendLargeFiles(
    { lfsObjects }: Source,
    history: History | undefined,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { folder, seenAt } = this.options;
    if (!fs.existsSync(lfsObjects)) return false;
    if (await lendLfs(folder, { lfsObjects, seenAt: seenAt(lfsObjects), history, signal }))
      this.borrowed.push(lfsObjects);
    return true;
  }

  private settings(source: Source, filters: string[], tables: string): Setting[] {
    const isReplaced = (key: string): boolean => filters.some((name) => key === `filter.${name}.process`);
    const listed = source.settings
      .filter(({ setting: [key] }) => !isReplaced(key))
      .map((entry) => ({ ...entry, setting: this.relocateSetting(entry.setting) }));
    return replicaSettings(listed, keylessSettings(filters, tables));
  }

  private relocateSetting([key, value]: Setting): Setting {
    const { repository, moved } = this.options;
    if (!moved || value === undefined) return [key, value];
    const isRelative = /^remote\..*\.url$/.test(key) && isRelativeAddress(value);
    return [key, this.relocate(isRelative ? path.resolve(repository, value) : value, 'utf8')];
  }

  private relocate(text: string, encoding: BufferEncoding): string {
    const { moved } = this.options;
    return moved ? moved.inFile(Buffer.from(text, encoding)).toString(encoding) : text;
  }

  private async stampOf(source: Source, files: GitFiles, { rules, globalStamp, signal }: GitCopyJob): Promise<string> {
    const others = [...source.configFiles, path.join(source.commonDir, 'config'), source.lfsObjects].map(stampAt);
    const [index, fetched] = ['index', 'FETCH_HEAD'].map((name) => stampAt(path.join(source.gitDir, name)));
    // A prompt or an editor runs status and fetch all the time, which must not cost the model its commits.
    const restless = this.options.keepsChanges ? [await this.digestOfIndex(source, index, signal)] : [index, fetched];
    return [files.stamp, rules, globalStamp, ...others, ...restless].join();
  }

  private async digestOfIndex({ workTree }: Source, stamp: string | undefined, signal: AbortSignal): Promise<string> {
    if (!this.staged || this.staged.stamp !== stamp) {
      // The copying reports an index that cannot be read.
      const listed = await gitOutput({ cwd: workTree, signal }, 'ls-files', '-z', '-v', '--stage').catch(() => '');
      signal.throwIfAborted();
      this.staged = { stamp, digest: sha256(listed) };
    }
    return this.staged.digest;
  }

  private stampOfCopy(source: Source): string {
    const { gitDir } = this;
    if (this.options.keepsChanges) return '';
    const { stamp } = listGitFiles({ ...source, workTree: this.options.copy, gitDir, commonDir: gitDir });
    return [
      stamp,
      ...['config', 'index', 'FETCH_HEAD', 'objects/info/alternates'].map((name) => stampAt(path.join(gitDir, name))),
    ].join();
  }

  private async replaceWith(next: string, { treeIsReady }: GitCopyJob): Promise<void> {
    await treeIsReady;
    removeCopy(this.gitDir);
    inPinnedFolder(this.gitDir, (at) => fs.renameSync(next, at));
  }
}

/** A stopped rebase keeps patches, and rerere keeps conflicts without their paths. */
function quotesClosedFile(file: string, text: string, isClosed: (file: string) => boolean): boolean {
  if (file.startsWith('rr-cache/')) return true;
  const named = text.match(/(?<=^(?:--- "?a|\+\+\+ "?b)\/)[^"\t\r\n]+/gm) ?? [];
  return named.some((name) => isClosed(Buffer.from(name, 'latin1').toString()));
}

/** The work tree lacks closed files, or has stand-ins. Git is told not to look at them, and to show a note for them. */
async function hideClosedFiles(
  gitDir: string,
  { index, closed, store }: History,
  isClosed: (file: string) => boolean,
  signal: AbortSignal,
): Promise<void> {
  const run = (input: string, ...args: string[]): Promise<Buffer> =>
    gitOutput({ cwd: gitDir, env: { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir }, input: [input], signal }, ...args);
  const replaced = closed.slice(0, MAX_REPLACED).map((id) => `update refs/replace/${id} ${store.noteId}`);
  if (replaced.length > 0) await run(asLines(replaced), 'update-ref', '--stdin');

  const names = index.filter(({ file, isCompared }) => isCompared && isClosed(file)).map(({ file }) => `${file}\0`);
  if (names.length === 0) return;
  const { atime, mtime } = fs.statSync(path.join(gitDir, 'index'));
  await run(names.join(''), 'update-index', '--skip-worktree', '-z', '--stdin');
  fs.utimesSync(path.join(gitDir, 'index'), atime, mtime);
}
