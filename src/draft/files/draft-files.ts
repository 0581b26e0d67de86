import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Refusal } from '../../base/errors.js';
import { ripgrep } from '../../exec/ripgrep.js';
import type { ChangeSet } from '../changes/change-set.js';
import { excerptOf } from '../changes/excerpt.js';
import { newlineOf } from '../changes/lines.js';
import type { Overlay } from '../changes/snapshot.js';
import { MAX_FILE_BYTES, MAX_TEXT_BYTES, type FileVersion } from '../changes/version.js';
import type { DraftCommands } from '../commands/draft-commands.js';
import type { Replica } from '../replica/replica.js';
import { inPinnedFolder, openCopy, readCopy } from '../replica/tree-files.js';
import type { Relocation } from '../replica/unbound/relocate.js';
import { listInThread } from '../thread/list-in-thread.js';
import { asDeclared } from './attributes.js';
import { statBelow } from './disk.js';
import { ignoreRulesAt } from './ignore-rules.js';
import type { FileList, OpenFile, PreparedWrite } from './open-file.js';
import { filterPaced, mergePaced } from './path-lists.js';
import { ancestorsOf, childOf, isBelow, pathWithin } from './paths.js';
import { resolvePath } from './resolve-path.js';
import { MOVE_BY_COMMAND, ScratchFiles } from './scratch-files.js';
import { searchReplica, searchVersions } from './search-files.js';
import { SecretPaths } from './secret-paths.js';
import { openText } from './text/editable-text.js';
import { TextFile } from './text/text-file.js';
import { decoded, slices } from './text/text-stream.js';
import { UNPINNED } from './walk.js';
import type { WindowFolders } from './window-folders.js';
import type { Workspace } from './workspace.js';

export interface DraftFilesDependencies {
  root: string;
  alias: string;
  folders: WindowFolders;
  workspace: Workspace;
  changes: ChangeSet;
  commands: DraftCommands;
}

const MAX_NAMESAKES = 5;

/** The draft as the model's file tools see it: the live workspace with the change set laid over it. */
export class DraftFiles {
  private readonly scratch: ScratchFiles;

  constructor(private readonly deps: DraftFilesDependencies) {
    this.scratch = new ScratchFiles(deps);
  }

  /** Opens a text file, or a place for a new one. */
  async open(given: string): Promise<OpenFile> {
    const { changes, workspace } = this.deps;
    if (await this.scratch.canHold(given)) return this.scratch.open(given);
    const file = await this.resolve(given);
    const seen = await changes.read(file);
    const root = await this.rootFor(file);
    const version = root === this.deps.root ? seen : await this.fromReplica(root, file);
    if (!version) await this.requireRoomFor(root, file);
    else if (!newlineOf(version.bytes)) throw new Refusal(`${file} is a binary file of ${version.bytes.length} bytes.`);
    else if (version.bytes.length > MAX_TEXT_BYTES) {
      throw new Refusal(
        `${file} is larger than ${MAX_TEXT_BYTES / 2 ** 20} MB, the limit for edit and write. Use a command.`,
      );
    }

    const editable = await openText(version?.bytes ?? Buffer.alloc(0), await workspace.encodingOf(file));
    const prepare = async (newText: string, destination = file): Promise<PreparedWrite> => {
      if (path.isAbsolute(destination)) throw new Refusal(MOVE_BY_COMMAND);
      const text = version ? newText : await asDeclared(this.deps.root, file, newText);
      const { bytes, excerpt } = await editable.rewrite(text);
      if (bytes.length > MAX_FILE_BYTES)
        throw new Refusal(`${file} would be larger than the draft's limit for a file.`);
      if (this.deps.commands.addsSecretValue(seen?.bytes, bytes)) {
        throw new Refusal(
          `${file} would get a value from a file of secrets. Those that commands see are made up. Leave it out, and tell the user what to fill in.`,
        );
      }
      const written: FileVersion = { type: 'file', ...version, bytes };
      const replaced = destination === file ? seen : await changes.read(destination);
      return { excerpt, stage: () => changes.stage(destination, replaced, written) };
    };
    return { path: file, exists: version !== undefined, text: editable.text, prepare };
  }

  /** Prepares to delete a file of any kind. */
  async prepareRemoval(given: string): Promise<PreparedWrite & { path: string }> {
    const { changes, workspace } = this.deps;
    const file = await this.resolveUnlessLink(given);
    const seen = await changes.read(file);
    if (!seen) throw new Refusal(`There is no file ${file}.`, { fault: 'path' });
    const lines = newlineOf(seen.bytes) ? new TextFile(seen.bytes, await workspace.encodingOf(file)).lines : [];
    const excerpt = excerptOf(lines, [{ start: 0, end: lines.length, lines: [] }]);
    return { path: file, excerpt, stage: () => changes.stage(file, seen, undefined) };
  }

  /** For deleting and moving, which would otherwise act on the file that a link leads to. */
  private async resolveUnlessLink(given: string): Promise<string> {
    const file = await this.resolve(given);
    const named = childOf(await this.resolve(path.dirname(given)), path.basename(given));
    if (named.toLowerCase() !== file.toLowerCase())
      throw new Refusal(`${given} is a link. Use a command to delete or move it.`);
    return file;
  }

  /** A glob that starts with the workspace's absolute path, as one that starts with "./". Any other stays as it is. */
  relativeGlob(glob: string): string {
    const starts = [this.deps.root, this.deps.alias].map((root) => `${root.replaceAll(path.sep, '/')}/`);
    const start = starts.find((root) => glob.replaceAll(path.sep, '/').startsWith(root));
    return start === undefined ? glob : `./${glob.slice(start.length).replaceAll(path.sep, '/')}`;
  }

  /** The text of a file in pieces, with its own line ends. A file of any size can be read this way. */
  async stream(given: string, signal: AbortSignal): Promise<AsyncIterable<string>> {
    const temporary = this.scratch.stream(given, signal);
    if (temporary) return decoded(temporary, 'utf8', `${given} is a binary file.`);
    const { file, root, size, read } = await this.locate(given, signal);
    const encoding = await this.deps.workspace.encodingOf(file);
    const text = decoded(read(), encoding, `${file} is a binary file of ${size} bytes.`);
    return this.relocationAt(root)?.toReal.inPieces(text) ?? text;
  }

  /** The content of a file of any kind. Refuses a file that is larger than `maxBytes`. */
  async bytes(given: string, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
    const temporary = this.scratch.stream(given, signal, maxBytes);
    const located = temporary ? undefined : await this.locate(given, signal);
    const source = located && located.size <= maxBytes ? located.read() : temporary;
    const bytes = source && (await buffer(source));
    if (!bytes || bytes.length > maxBytes)
      throw new Refusal(`${given} is larger than ${maxBytes / 2 ** 20} MB, the limit for its kind of file.`);
    return bytes;
  }

  /** Where the bytes of a file are, to be read in pieces. Throws if there is no such file. */
  private async locate(
    given: string,
    signal: AbortSignal,
  ): Promise<{ file: string; root: string; size: number; read: () => AsyncIterable<Buffer> }> {
    const { changes } = this.deps;
    const file = await this.resolve(given);
    const root = await this.rootFor(file);
    const stats = statBelow(root, file);
    const isOnDiskAlone = root !== this.deps.root || ((stats?.size ?? 0) > MAX_TEXT_BYTES && !changes.peek(file));
    const version = isOnDiskAlone ? undefined : await changes.read(file);
    const size = isOnDiskAlone && stats?.isFile() ? stats.size : version?.bytes.length;
    if (size === undefined) {
      await this.requireRoomFor(root, file);
      const hint =
        (await this.hintAboutLoss(file)) ??
        (await this.namesakesOf(file, signal)) ??
        'If you expected one, list shows what there is.';
      throw new Refusal(`There is no file ${file}. ${hint}`, { fault: 'path' });
    }
    return { file, root, size, read: () => (version ? slices(version.bytes) : this.bytesOnDisk(root, file, signal)) };
  }

  /** The file at a path, or the files below it. Ignored files are left out unless the path is itself ignored. */
  async list(given: string, signal: AbortSignal): Promise<FileList & { from: string }> {
    const scratch = await this.scratch.list(given, signal);
    if (scratch) return scratch;
    const from = await this.resolve(given);
    const [rules, { overlay }] = await Promise.all([ignoreRulesAt(this.deps.root), this.deps.changes.snapshot()]);
    const isIgnored = rules.ignores(from, true);
    const root = (isIgnored && this.replica?.cwd) || this.deps.root;
    const isReplica = root !== this.deps.root;
    const stats = statBelow(root, from);
    const listing = { root, isReplica, closedIn: this.deps.root, from, withIgnored: isIgnored };
    const found = stats?.isDirectory()
      ? await listInThread(listing, signal)
      : { files: stats?.isFile() ? [from] : [], links: stats && !stats.isFile() ? [from] : [] };
    const secretPaths = new SecretPaths(this.deps.root);
    const isOnDisk = (file: string): boolean => !overlay.has(file);
    const isListed = (file: string): boolean => (file === from || isBelow(from, file)) && !secretPaths.has(file);
    const laid: Overlay = new Map([...overlay].filter(([file, version]) => version && isListed(file)));
    if (!stats && laid.size === 0) {
      const hint =
        (await this.hintAboutLoss(from)) ??
        this.deps.folders.hintAbout(from) ??
        'Leave out path to look in the whole project.';
      throw new Refusal(`There is no file or folder ${from}. ${hint}`, { fault: 'path' });
    }

    const onDisk = overlay.size > 0 ? await filterPaced(found.files, isOnDisk, signal) : found.files;
    const search: FileList['search'] = async (query, { filter, limit }) => {
      // Links are not searched: a link either leads outside the workspace or repeats a file.
      const files = await filterPaced(onDisk, filter, signal);
      const versions = [...laid].filter(([file, version]) => version?.type !== 'link' && filter(file));
      const place = { cwd: root, relocation: this.relocationAt(root) };
      const options = { limit, signal };
      const inFiles = isReplica
        ? searchReplica(query, files, place, options)
        : ripgrep(query, files, { limit, signal, cwd: root });
      const matches = [...(await inFiles), ...(await searchVersions(query, versions, options))];
      return matches.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path)).slice(0, limit);
    };
    const paths = await mergePaced(onDisk, [...found.links.filter(isOnDisk), ...laid.keys()], signal);
    return { from, paths, search };
  }

  /** For a path that leads nowhere: a sentence that names the files which may have been meant, if there are any. */
  async namesakesOf(file: string, signal: AbortSignal): Promise<string | undefined> {
    const stemOf = (candidate: string): string => path.posix.parse(candidate).name.toLowerCase();
    const stem = stemOf(file);
    const { paths } = await this.list('', signal);
    const found = await filterPaced(paths, (candidate) => stemOf(candidate) === stem, signal);
    const nearby = found.length > 0 && found.length <= MAX_NAMESAKES && `Did you mean ${found.join(' or ')}?`;
    return [nearby, this.deps.folders.hintAbout(file)].filter(Boolean).join(' ') || undefined;
  }

  async notOnDisk(): Promise<string[]> {
    return [...(await this.deps.changes.snapshot()).overlay.keys()].sort();
  }

  /** Undefined also if a command has replaced the workspace's folder in the replica with a link. */
  private get replica(): Replica | undefined {
    const replica = this.deps.commands.workReplica;
    return replica?.holdsWorkspace() ? replica : undefined;
  }

  /** Refuses a secret path, a link to a secret path, and a path that means another folder of the window. */
  private async resolve(given: string): Promise<string> {
    const { root, alias, folders, changes } = this.deps;
    const linkAt = async (file: string): Promise<string | undefined> => {
      const change = changes.peek(file);
      if (change) return change.draft?.type === 'link' ? change.draft.bytes.toString() : undefined;
      const holder = await this.rootFor(file);
      if (!statBelow(holder, file)?.isSymbolicLink()) return undefined;
      return (holder === root ? UNPINNED : inPinnedFolder)(path.join(holder, file), (at) => fs.readlinkSync(at));
    };
    const file = await resolvePath(given, { root, alias, folders, linkAt });
    if (!changes.peek(file)) folders.requirePlaced(file);
    const secretPaths = new SecretPaths(root);
    const isFolder = statBelow(root, file)?.isDirectory();
    if ([file, pathWithin(root, path.resolve(root, given)) ?? file].some((name) => secretPaths.has(name, isFolder))) {
      const advice = 'Checks still find it. If it needs a change, tell the user which.';
      throw new Refusal(`${given} may hold secrets, so it is closed to you. ${advice}`, { fault: 'denied' });
    }
    return file;
  }

  /** What a command installed or built in an ignored path exists only in the replica. */
  private async rootFor(file: string): Promise<string> {
    const { root, changes } = this.deps;
    const { replica } = this;
    if (!replica || changes.peek(file) || !(await replica.differsAt(file))) return root;
    const isFolder = statBelow(replica.cwd, file)?.isDirectory();
    return (await ignoreRulesAt(this.deps.root)).ignores(file, isFolder) ? replica.cwd : root;
  }

  /** Only the files of an unbound replica contain the replica's own paths. */
  private async hintAboutLoss(file: string): Promise<string | undefined> {
    const { loss, isLost } = this.deps.commands.replicas.work;
    const mayBeLost = isLost || (loss !== undefined && loss !== 'git-reset');
    return mayBeLost && (await ignoreRulesAt(this.deps.root)).ignores(file, true)
      ? 'What earlier commands installed or built is gone. Run them again if they made it.'
      : undefined;
  }

  private relocationAt(root: string): Relocation | undefined {
    return root === this.deps.root ? undefined : this.deps.commands.workReplica?.relocation;
  }

  private bytesOnDisk(root: string, file: string, signal: AbortSignal): fs.ReadStream {
    if (root === this.deps.root) return fs.createReadStream(path.join(root, file), { signal });
    const fd = openCopy(path.join(root, file));
    if (fd === undefined) throw new Refusal(`${file} cannot be read.`, { fault: 'path' });
    return fs.createReadStream('', { fd, signal });
  }

  private async fromReplica(root: string, file: string): Promise<FileVersion | undefined> {
    const version = await readCopy(root, file);
    return version && (this.relocationAt(root)?.forUser(version) ?? version);
  }

  private async requireRoomFor(root: string, file: string): Promise<void> {
    const { changes } = this.deps;
    const holdsChanges = changes.all().some((other) => other.draft && isBelow(file, other.path));
    if (holdsChanges || statBelow(root, file)?.isDirectory())
      throw new Refusal(`${file || '.'} is a folder. Set path to a file in it; list shows them.`, { fault: 'path' });
    for (const folder of ancestorsOf(file)) {
      if (await changes.read(folder)) throw new Refusal(`${folder} is a file, so there can be no ${file}.`);
    }
  }
}
