import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { sha256 } from '../../../base/hash.js';
import { formatSettings, withoutCredentials, type Setting } from '../../../exec/git-config.js';
import { gitOutput } from '../../../exec/git.js';
import { stampAt } from '../../files/repository.js';
import type { HeldWork } from '../held-work.js';
import { removeTree } from '../reset.js';
import { inPinnedFolder, removeCopy } from '../tree-files.js';
import type { PathMap } from '../unbound/path-map.js';
import { copyGitFiles, listGitFiles, type GitFiles } from './git-files.js';
import { HistoryCopy } from './history-copy.js';
import type { History, HistoryRequest } from './history.js';
import { encryptingFilters, keylessSettings, recordFilters } from './keyless-filter.js';
import { shareLfs } from './lfs.js';
import { asLines, createBareRepository } from './object-store.js';
import { carryRefs, holdsOwnWork, ownRefsIn, refsIn, type Refs } from './own-refs.js';
import { withRefsAsFiles } from './reftable.js';
import { isRelativeAddress, replicaSettings } from './safe-settings.js';
import { readGitSource, type GitSource } from './source.js';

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
  /** Whether commands' changes to the copy last until the user's repository changes. If not, the next sync undoes them. */
  keepsChanges: boolean;
}

export interface GitCopyRequest extends Pick<HistoryRequest, 'rules' | 'treeIsReady' | 'onProgress' | 'signal'> {
  /** Changes whenever the global settings do. */
  globalStamp: string;
  /** Called when a new copy replaces one in which commands had made or moved a ref. */
  onReset: () => Promise<void>;
  /** Undefined where nothing is secret, as for a check with real secrets. */
  isSecretPath: ((file: string) => boolean) | undefined;
}

/** Each replace ref is a file. Past this limit git shows a blob's note in a diff, but fails on the blob itself. */
const MAX_REPLACED = 500;

/** The .git of one repository in a replica: all of the user's, less what is unsafe. */
export class GitCopy {
  source: GitSource | undefined;
  /** The user's folders that the copy reads. */
  borrowed: string[] = [];
  private copied:
    | { original: string; copy: string; theirs: Refs; hasCarried: boolean; refs: string; setUp: string }
    | undefined;
  private staged: { stamp: string | undefined; digest: string } | undefined;
  private readonly gitDir: string;
  private readonly history: HistoryCopy;

  constructor(private readonly options: GitCopyOptions) {
    this.gitDir = path.join(options.copy, '.git');
    this.history = new HistoryCopy(options.folder, options.seenAt);
  }

  /** Copies afresh if the user's repository has moved on. */
  async sync(request: GitCopyRequest): Promise<void> {
    const { source: known, copied, gitDir } = this;
    // A later sync looks at the copy, and the way to that may still lead through a link that a command made.
    if (copied) await request.treeIsReady;
    const isThere = fs.lstatSync(gitDir, { throwIfNoEntry: false })?.isDirectory() ?? false;
    const isCurrent = known && copied?.original === (await this.stampOf(known, listGitFiles(known), request));
    if (isCurrent && isThere && (this.options.keepsChanges || copied.copy === this.stampOfCopy(known))) {
      const whole = request.isSecretPath && this.history.takeFinished();
      if (whole) await this.shareLargeFiles(known, whole, request.signal);
      return;
    }

    const source = (this.source = await readGitSource(this.options.repository));
    if (!source) return request.treeIsReady.then(() => removeCopy(gitDir));
    const next = path.join(this.options.folder, 'next');
    const scratch = path.join(this.options.folder, 'scratch');
    await removeTree(next);
    fs.mkdirSync(path.join(next, 'objects', 'info'), { recursive: true });
    const files = listGitFiles(source);
    const original = await this.stampOf(source, files, request);
    try {
      await this.build(next, source, await withRefsAsFiles(files, source, scratch, request.signal), request);
    } catch (error) {
      request.signal.throwIfAborted();
      if (copied && isThere) throw error;
      // Other commands still run. Every git command stops at this setting, and prints its value.
      const cause = `The user's repository could not be copied. ${withoutCredentials(messageOf(error))}`;
      createBareRepository(next, 'sha1', [['core.bare', cause]]);
      return await this.replaceWith(next, request);
    } finally {
      await removeTree(scratch);
    }
    const theirs = await refsIn(next);
    const own = copied && isThere && this.options.keepsChanges && (await ownRefsIn(gitDir, copied.theirs));
    if (own) await carryRefs(own, gitDir, next);
    if (own && own.named.size > 0 && copied.refs !== this.stampOfRefs(source)) await request.onReset();
    const hasCarried = Boolean(own && (await holdsOwnWork(next, theirs)));
    await this.replaceWith(next, request);
    this.copied = {
      original,
      copy: this.stampOfCopy(source),
      theirs,
      hasCarried,
      refs: this.stampOfRefs(source),
      setUp: this.stampOfSetUp(),
    };
  }

  /** What commands have made in the copy. A commit, a branch or a stash exists nowhere else. */
  get heldWork(): HeldWork {
    const { source, copied } = this;
    if (!source || !copied) return 'nothing';
    if (copied.hasCarried || copied.refs !== this.stampOfRefs(source)) return 'unique';
    return copied.setUp === this.stampOfSetUp() ? 'nothing' : 'rebuildable';
  }

  async holdsCommits(): Promise<boolean> {
    return this.copied !== undefined && (await holdsOwnWork(this.gitDir, this.copied.theirs));
  }

  /** Has the next sync make the copy afresh. A command may have stored anything in it, a real secret too. */
  forgetChanges(): void {
    this.copied = undefined;
  }

  close(): Promise<void> {
    return this.history.close();
  }

  /** Commands can write to the replica, so the copy is made elsewhere, and no git of Tiller's runs in it afterwards. */
  private async build(next: string, source: GitSource, files: GitFiles, request: GitCopyRequest): Promise<void> {
    const { folder, seenAt } = this.options;
    const { isSecretPath, signal } = request;
    const filters = encryptingFilters(source);
    const shallow = stampAt(path.join(source.commonDir, 'shallow'));
    const tables = path.join(this.history.whole, 'filters');
    const historyRequest: HistoryRequest = {
      source,
      files,
      rules: JSON.stringify([request.rules, source.commonDir, source.objectFormat, shallow, filters]),
      isSecretPath: isSecretPath ?? (() => false),
      watchesOpenFiles: filters.length > 0,
      async onWatched(found, stop) {
        if (filters.length > 0) await recordFilters(filters, tables, { source, history: found, signal: stop });
      },
      treeIsReady: request.treeIsReady,
      onProgress: request.onProgress,
      signal,
    };
    const history = isSecretPath || filters.length > 0 ? await this.history.update(historyRequest) : undefined;

    const hasSecretFiles = history && (history.secretBlobs.length > 0 || history.depth === 'recent');
    const adapt = (file: string, text: string): string | undefined => {
      if (isSecretPath && hasSecretFiles && quotesSecretFile(file, text, isSecretPath)) return undefined;
      return file.startsWith('hooks/') ? this.relocate(text, 'latin1') : text;
    };
    await copyGitFiles(files, { to: next, workTree: source.workTree, adapt, signal });
    const settings = [...(history?.settings ?? []), ...this.settings(source, filters, seenAt(tables))];
    fs.writeFileSync(path.join(next, 'config'), formatSettings(settings));

    const alternates = [...(history?.alternates ?? source.objects)];
    this.borrowed = history ? [] : [...source.objects];
    if (await this.shareLargeFiles(source, history, signal)) alternates.push(path.join(folder, 'objects'));
    const borrow = (folders: string[]): void =>
      fs.writeFileSync(path.join(next, 'objects/info/alternates'), asLines(folders));
    borrow(alternates);
    if (history && isSecretPath) await hideSecretFiles(next, history, isSecretPath, signal);
    borrow(alternates.map(seenAt));
  }

  /** Returns whether the repository has large files. */
  private async shareLargeFiles(
    source: GitSource,
    history: History | undefined,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { folder, seenAt } = this.options;
    const { lfsObjects } = source;
    if (!fs.existsSync(lfsObjects)) return false;
    if (await shareLfs(folder, { lfsObjects, seenAt: seenAt(lfsObjects), history, signal }))
      this.borrowed.push(lfsObjects);
    return true;
  }

  private settings(source: GitSource, filters: string[], tables: string): Setting[] {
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

  private async stampOf(source: GitSource, files: GitFiles, request: GitCopyRequest): Promise<string> {
    const { rules, globalStamp, signal } = request;
    const others = [...source.configFiles, path.join(source.commonDir, 'config'), source.lfsObjects].map(stampAt);
    const [index, fetched] = ['index', 'FETCH_HEAD'].map((name) => stampAt(path.join(source.gitDir, name)));
    // A prompt or an editor runs status and fetch all the time, which must not cost the model its commits.
    const volatile = this.options.keepsChanges ? [await this.digestOfIndex(source, index, signal)] : [index, fetched];
    return [files.stamp, rules, globalStamp, ...others, ...volatile].join();
  }

  private async digestOfIndex(source: GitSource, stamp: string | undefined, signal: AbortSignal): Promise<string> {
    const cwd = source.workTree;
    if (!this.staged || this.staged.stamp !== stamp) {
      // The copying reports an index that cannot be read.
      const listed = await gitOutput({ cwd, signal }, 'ls-files', '-z', '-v', '--stage').catch(() => '');
      signal.throwIfAborted();
      this.staged = { stamp, digest: sha256(listed) };
    }
    return this.staged.digest;
  }

  private stampOfCopy(source: GitSource): string {
    const others = ['config', 'index', 'FETCH_HEAD', 'objects/info/alternates'];
    return [this.stampOfRefs(source), ...others.map((name) => stampAt(path.join(this.gitDir, name)))].join();
  }

  /** `git add` makes the first folders in `objects`. */
  private stampOfSetUp(): string {
    return ['config', 'objects'].map((name) => stampAt(path.join(this.gitDir, name))).join();
  }

  private stampOfRefs(source: GitSource): string {
    const { gitDir } = this;
    return listGitFiles({ ...source, workTree: this.options.copy, gitDir, commonDir: gitDir }).stamp;
  }

  private async replaceWith(next: string, { treeIsReady }: GitCopyRequest): Promise<void> {
    await treeIsReady;
    removeCopy(this.gitDir);
    inPinnedFolder(this.gitDir, (at) => fs.renameSync(next, at));
  }
}

/** A stopped rebase keeps patches, and rerere keeps conflicts without their paths. */
function quotesSecretFile(file: string, text: string, isSecretPath: (file: string) => boolean): boolean {
  if (file.startsWith('rr-cache/')) return true;
  const named = text.match(/(?<=^(?:--- "?a|\+\+\+ "?b)\/)[^"\t\r\n]+/gm) ?? [];
  return named.some((name) => isSecretPath(Buffer.from(name, 'latin1').toString()));
}

/** The work tree lacks secret files, or has stand-ins. Git is told not to look at them, and to show a note for them. */
async function hideSecretFiles(
  gitDir: string,
  { index, secretBlobs, store }: History,
  isSecretPath: (file: string) => boolean,
  signal: AbortSignal,
): Promise<void> {
  const run = (input: string, ...args: string[]): Promise<Buffer> =>
    gitOutput({ cwd: gitDir, env: { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir }, input: [input], signal }, ...args);
  const replaced = secretBlobs.slice(0, MAX_REPLACED).map((id) => `update refs/replace/${id} ${store.noteId}`);
  if (replaced.length > 0) await run(asLines(replaced), 'update-ref', '--stdin');

  const names = index.filter(({ file, isCompared }) => isCompared && isSecretPath(file)).map(({ file }) => `${file}\0`);
  if (names.length === 0) return;
  const { atime, mtime } = fs.statSync(path.join(gitDir, 'index'));
  await run(names.join(''), 'update-index', '--skip-worktree', '-z', '--stdin');
  fs.utimesSync(path.join(gitDir, 'index'), atime, mtime);
}
