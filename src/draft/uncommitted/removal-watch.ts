import fs from 'node:fs';
import path from 'node:path';
import removedPrompt from '../../../prompts/removed-work.md';
import { hasSucceeded, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import type { Events } from '../../protocol/events/events.js';
import type { RemovedWork } from '../../protocol/events/removed-work.js';
import { abridged } from '../../text/abridge.js';
import { fill } from '../../text/template.js';
import type { ChangeSet } from '../changes/change-set.js';
import { changeBetween } from '../changes/file-change.js';
import { gitPatch } from '../changes/patch.js';
import { fingerprint, isSameVersion, type FileVersion } from '../changes/version.js';
import { ancestorsOf } from '../files/paths.js';
import { Arrivals } from './arrivals.js';
import { CommandIntent } from './command-intent.js';
import { Deletions } from './deletions.js';
import { findRemoval, type Rewrite } from './find-removal.js';
import { GitObjects } from './git-objects.js';
import { hunksRemoving } from './removed-lines.js';

/** Runs a command line where the model's commands run. */
type RunInReplica = (command: string, options: ProcessOptions) => Promise<ProcessResult>;

const MAX_FILES_NAMED = 20;
const SAVE_TIMEOUT_MS = 30_000;

/** Stages what commands have written, and first logs each change that takes away the user's uncommitted work. */
export class RemovalWatch {
  /** The commands that may have written since the last harvest. */
  private commands: string[] = [];
  private intent = new CommandIntent([]);
  private runInReplica: RunInReplica | undefined;
  /** These three last for one harvest. */
  private readonly repositories = new Map<string, GitObjects | undefined>();
  private arrivals = new Arrivals();
  private deletions: Deletions | undefined;
  /** Each file's two versions before it lost work. Going back there, as `git stash pop` does, takes nothing away. */
  private readonly beforeRemoval = new Map<string, string>();
  /** Those that the model has not heard of. */
  private readonly untold = new Map<string, Rewrite>();

  constructor(
    private readonly root: string,
    private readonly changes: ChangeSet,
    private readonly events: Events,
  ) {}

  commandStarts(command: string, runInReplica: RunInReplica): void {
    this.commands.push(command);
    this.intent = new CommandIntent(this.commands);
    this.runInReplica = runInReplica;
  }

  hasRoomFor(files: string[]): boolean {
    return this.changes.hasRoomFor(files);
  }

  async stage(file: string, seen: FileVersion | undefined, written: FileVersion | undefined): Promise<void> {
    const draft = await this.changes.read(file);
    const pending = this.changes.peek(file);
    const rewrite = { path: file, user: pending ? pending.base : draft, seen, written };
    const stateWith = (version: FileVersion | undefined): string =>
      `${fingerprint(rewrite.user)} ${fingerprint(version)}`;
    const isBack = this.beforeRemoval.has(file) && this.beforeRemoval.get(file) === stateWith(written);
    const lost = isBack
      ? []
      : [...(await this.lostInPlace(rewrite)), ...(pending ? await this.lostAfterMove(rewrite) : [])];
    if (isBack) this.beforeRemoval.delete(file);
    else if (lost.length > 0 && !this.beforeRemoval.has(file)) this.beforeRemoval.set(file, stateWith(seen));
    const untold = this.untold.get(file);
    if (untold && isSameVersion(untold.seen, written)) this.untold.delete(file);
    else if (untold) untold.written = written;
    for (const work of lost) this.events.record({ type: 'work-removed', ...work });
    if (lost.length > 0) this.untold.set(file, untold ?? rewrite);
    else if (written) this.arrivals.add(seen, written);
    await this.changes.stage(file, seen, written);
  }

  harvestEnded(mayWriteMore: boolean): void {
    for (const git of this.repositories.values()) git?.close();
    this.repositories.clear();
    this.arrivals = new Arrivals();
    this.deletions = undefined;
    if (!mayWriteMore) this.commands = [];
  }

  /** For a command's result: which files have lost work since the last call, and how to bring it back. */
  async takeWarning(): Promise<string | undefined> {
    const rewrites = [...this.untold.values()];
    this.untold.clear();
    if (rewrites.length === 0) return undefined;
    const paths = rewrites.map((rewrite) => rewrite.path);
    const id = await this.saveWayBack(rewrites).catch(() => undefined);
    const otherwise = id ? `run \`git cat-file blob ${id} | git apply\`` : 'ask the user to reject those hunks';
    return fill(removedPrompt, { files: abridged(paths, MAX_FILES_NAMED).join(', '), otherwise });
  }

  private async lostInPlace(rewrite: Rewrite): Promise<RemovedWork[]> {
    const work = await this.find(rewrite);
    if (!work) return [];
    return hunksRemoving(work, changeBetween(work.path, rewrite.user, rewrite.written)).length > 0 ? [work] : [];
  }

  /** A move loses nothing until the file is taken away from its new place. The deletion at the old one then does. */
  private async lostAfterMove(rewrite: Rewrite): Promise<RemovedWork[]> {
    if (!rewrite.seen) return [];
    this.deletions ??= new Deletions(this.changes);
    const lost: RemovedWork[] = [];
    for (const { path: movedFrom, user } of this.deletions.movedInto(rewrite.user, rewrite.seen)) {
      const work = await this.find({ ...rewrite, movedFrom, user });
      if (work) lost.push({ ...work, movedTo: rewrite.path });
    }
    return lost;
  }

  /** Asks the repository that holds the path `at`. */
  private async find(rewrite: Rewrite, at = rewrite.movedFrom ?? rewrite.path): Promise<RemovedWork | undefined> {
    const { intent, arrivals } = this;
    const { git, prefix } = await this.repositoryOf(at);
    const work = git && (await findRemoval(rewrite, { git, prefix, intent, arrivals }));
    // `git clean -ffd` takes a whole nested repository, which is the user's work whatever has been committed in it.
    const mayBeCleaned = !work && prefix !== '' && !rewrite.written && intent.cleans;
    return mayBeCleaned ? this.find(rewrite, prefix.slice(0, -1)) : work;
  }

  /** After `git checkout` or `git clean` the replica has no copy of the work. This puts a patch into its git. */
  private async saveWayBack(rewrites: Rewrite[]): Promise<string | undefined> {
    const reversed = rewrites.map(({ path: file, seen, written }) => ({ path: file, base: written, draft: seen }));
    const input = await gitPatch(this.root, reversed);
    const options = { input, timeoutMs: SAVE_TIMEOUT_MS, signal: new AbortController().signal };
    const result = await this.runInReplica?.('git hash-object -w --stdin', options);
    return result && hasSucceeded(result.end) ? /^[\da-f]{12}/m.exec(result.whole ?? '')?.[0] : undefined;
  }

  /** A submodule or a nested repository answers for its own files. */
  private async repositoryOf(file: string): Promise<{ git: GitObjects | undefined; prefix: string }> {
    const folder = ancestorsOf(file).findLast((ancestor) => fs.existsSync(path.join(this.root, ancestor, '.git')));
    const prefix = folder === undefined ? '' : `${folder}/`;
    if (!this.repositories.has(prefix))
      this.repositories.set(prefix, await GitObjects.open(path.join(this.root, prefix)));
    return { git: this.repositories.get(prefix), prefix };
  }
}
