import fs from 'node:fs';
import path from 'node:path';
import removedPrompt from '../../../prompts/removed-work.md';
import { hasSucceeded, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import type { Events } from '../../protocol/events/events.js';
import type { RemovedWork } from '../../protocol/events/removed-work.js';
import { abridged } from '../../text/abridge.js';
import { fill } from '../../text/template.js';
import type { ChangeSet } from '../changes/change-set.js';
import { diffAhead } from '../changes/diff/diff-ahead.js';
import { changeBetween } from '../changes/file-change.js';
import { gitPatch } from '../changes/patch.js';
import { fingerprint, isSameVersion, type FileVersion } from '../changes/version.js';
import { ancestorsOf } from '../files/paths.js';
import { CommandIntent } from './command-intent.js';
import { findRemoval, type Rewrite } from './find-removal.js';
import { GitObjects } from './git-objects.js';
import { DeletedFiles, WrittenContent } from './moved-files.js';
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
  /** This field and the next two are reset after each harvest. */
  private readonly repositories = new Map<string, GitObjects | undefined>();
  private writtenContent = new WrittenContent();
  private deletedFiles: DeletedFiles | undefined;
  /** The fingerprints of each file before it lost work. Returning to them, as `git stash pop` does, removes nothing. */
  private readonly beforeRemoval = new Map<string, string>();
  /** The removals that the model has not been told of. */
  private readonly unreported = new Map<string, Rewrite>();

  constructor(
    private readonly root: string,
    private readonly changes: ChangeSet,
    private readonly events: Events,
  ) {}

  commandStarts(command: string, runInReplica: RunInReplica): void {
    this.noteCommand(command);
    this.runInReplica = runInReplica;
  }

  noteCommand(command: string): void {
    this.commands.push(command);
    this.intent = new CommandIntent([...this.commands]);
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
    const unreported = this.unreported.get(file);
    if (unreported && isSameVersion(unreported.seen, written)) this.unreported.delete(file);
    else if (unreported) unreported.written = written;
    for (const work of lost) this.events.record({ type: 'work-removed', ...work });
    if (lost.length > 0) this.unreported.set(file, unreported ?? rewrite);
    else if (written) this.writtenContent.add(seen, written);
    await this.changes.stage(file, seen, written);
  }

  harvestEnded(mayWriteMore: boolean): void {
    for (const git of this.repositories.values()) git?.close();
    this.repositories.clear();
    this.writtenContent = new WrittenContent();
    this.deletedFiles = undefined;
    if (!mayWriteMore) this.commands = [];
  }

  /** For a command's result: which files have lost work since the last call, and how to bring it back. */
  async takeWarning(): Promise<string | undefined> {
    const rewrites = [...this.unreported.values()];
    this.unreported.clear();
    if (rewrites.length === 0) return undefined;
    const paths = rewrites.map((rewrite) => rewrite.path);
    const id = await this.saveRestorePatch(rewrites).catch(() => undefined);
    const otherwise = id ? `run \`git cat-file blob ${id} | git apply\`` : 'ask the user to reject those hunks';
    return fill(removedPrompt, { files: abridged(paths, MAX_FILES_NAMED).join(', '), otherwise });
  }

  private async lostInPlace(rewrite: Rewrite): Promise<RemovedWork[]> {
    const work = await this.find(rewrite);
    if (!work) return [];
    await diffAhead(rewrite.user, rewrite.written);
    return hunksRemoving(work, changeBetween(work.path, rewrite.user, rewrite.written)).length > 0 ? [work] : [];
  }

  /** A move loses nothing until the file is removed from its new path. Then the deletion at the old path loses the work. */
  private async lostAfterMove(rewrite: Rewrite): Promise<RemovedWork[]> {
    if (!rewrite.seen) return [];
    this.deletedFiles ??= new DeletedFiles(this.changes);
    const lost: RemovedWork[] = [];
    for (const { path: movedFrom, user } of this.deletedFiles.movedInto(rewrite.user, rewrite.seen)) {
      const work = await this.find({ ...rewrite, movedFrom, user });
      if (work) lost.push({ ...work, movedTo: rewrite.path });
    }
    return lost;
  }

  /** Asks the repository that holds the path `at`. */
  private async find(rewrite: Rewrite, at = rewrite.movedFrom ?? rewrite.path): Promise<RemovedWork | undefined> {
    const { intent, writtenContent } = this;
    const { git, prefix } = await this.repositoryOf(at);
    const work = git && (await findRemoval(rewrite, { git, prefix, intent, writtenContent }));
    // `git clean -ffd` takes a whole nested repository, which is the user's work whatever has been committed in it.
    const mayBeCleaned = !work && prefix !== '' && !rewrite.written && intent.cleans;
    return mayBeCleaned ? this.find(rewrite, prefix.slice(0, -1)) : work;
  }

  /** After `git checkout` or `git clean` the replica has no copy of the work. This puts a patch into its git. */
  private async saveRestorePatch(rewrites: Rewrite[]): Promise<string | undefined> {
    const reversed = rewrites.map(({ path: file, seen, written }) => ({ path: file, base: written, draft: seen }));
    const input = await gitPatch(this.root, reversed);
    const options = { input, timeoutMs: SAVE_TIMEOUT_MS, signal: new AbortController().signal };
    const result = await this.runInReplica?.('git hash-object -w --stdin', options);
    return result && hasSucceeded(result.end) ? /^[\da-f]{12}/m.exec(result.whole ?? '')?.[0] : undefined;
  }

  /** The files of a submodule or a nested repository are looked up in that repository. */
  private async repositoryOf(file: string): Promise<{ git: GitObjects | undefined; prefix: string }> {
    const folder = ancestorsOf(file).findLast((ancestor) => fs.existsSync(path.join(this.root, ancestor, '.git')));
    const prefix = folder === undefined ? '' : `${folder}/`;
    if (!this.repositories.has(prefix))
      this.repositories.set(prefix, await GitObjects.open(path.join(this.root, prefix)));
    return { git: this.repositories.get(prefix), prefix };
  }
}
