import { sha256 } from '../../base/hash.js';
import { getOrCreate } from '../../base/maps.js';
import { blobId, FILE_TYPES, mayBeInRepository, OFFLINE_ENV, repositoryNeutralEnv } from '../../exec/git.js';
import { runProgram } from '../../exec/run-program.js';
import type { FileType } from '../../protocol/events/changes.js';
import { MAX_FILE_BYTES } from '../changes/version.js';
import { GitQueries } from './git-queries.js';

const LFS_POINTER = /^version https:\/\/git-lfs\.\S+\noid sha256:(\w{64})\n/;
const MAX_POINTER_BYTES = 1024;
/** A filter may wait for a password. */
const FILTER_TIMEOUT_MS = 10_000;
const SHA1_LENGTH = 40;
const CARRIAGE_RETURN = 0x0d;
const LINE_FEED = 0x0a;
/** The attributes by which a checkout changes more than line ends. */
const CONVERSIONS = ['filter', 'working-tree-encoding', 'ident'];

/** Reads the objects of one of the user's repositories. Only a file with a filter costs a process of its own. */
export class GitObjects {
  private readonly lookups: GitQueries;
  private contents: GitQueries | undefined;
  private attributes: GitQueries | undefined;
  private readonly env = { ...repositoryNeutralEnv(), ...OFFLINE_ENV, GIT_LFS_SKIP_SMUDGE: '1', GIT_FLUSH: '1' };
  private readonly ids = new WeakMap<Buffer, string[]>();
  private algorithm = 'sha1';
  private knownPrefix: string | undefined;

  /** Undefined if `folder` is in no repository, or git is not installed. Paths start at that folder. */
  static async open(folder: string): Promise<GitObjects | undefined> {
    if (!mayBeInRepository(folder)) return undefined;
    const objects = new GitObjects(folder);
    const head = await objects.lookups.ask('HEAD');
    if (head === undefined) return undefined;
    if (head.indexOf(' ') > SHA1_LENGTH) objects.algorithm = 'sha256';
    return objects;
  }

  private constructor(private readonly folder: string) {
    this.lookups = this.start('cat-file', '--batch-check');
  }

  /** The id of a file in HEAD, or at a stage of the index: 0, or 1 to 3 in a conflict. */
  async idOf(file: string, source: 'HEAD' | 0 | 1 | 2 | 3): Promise<string | undefined> {
    if (/[\r\n]/.test(file)) return undefined;
    const answer = await this.lookups.ask(`${source === 'HEAD' ? source : `:${source}`}:./${file}`);
    return /^(\w+) blob \d+$/.exec(answer ?? '')?.[1];
  }

  /** Whether the repository has these bytes, in any commit or stash. */
  async has(bytes: Buffer): Promise<boolean> {
    for (const id of this.idsFor(bytes)) if ((await this.lookups.ask(id))?.includes(' blob ')) return true;
    return false;
  }

  /** Whether these are the bytes of the object, without running any filter. */
  isPlainly(id: string, bytes: Buffer): boolean {
    return this.idsFor(bytes).includes(id);
  }

  /**
   * An object as a checkout writes it to `file`, but for its line ends. That is one of `candidates` if it differs from
   * the object only in those, or if the object is an LFS pointer to it.
   */
  async read(id: string, file: string, candidates: Buffer[]): Promise<Buffer | undefined> {
    const converted = (await this.isConverted(file))
      ? await this.git('cat-file', '--filters', `--path=${await this.prefix()}${file}`, id)
      : undefined;
    const bytes =
      converted ?? candidates.find((candidate) => this.isPlainly(id, candidate)) ?? (await this.readBlob(id));
    const pointsTo = LFS_POINTER.exec(bytes?.toString('latin1', 0, MAX_POINTER_BYTES) ?? '')?.[1];
    return (pointsTo && candidates.find((candidate) => sha256(candidate) === pointsTo)) || bytes;
  }

  async typeInHead(file: string): Promise<FileType | undefined> {
    const entry = await this.git('--literal-pathspecs', 'ls-tree', 'HEAD', '--', file);
    return FILE_TYPES[entry?.toString().split(' ')[0] ?? ''];
  }

  async isFolderInHead(folder: string): Promise<boolean> {
    return /^\w+ tree \d+$/.test((await this.lookups.ask(`HEAD:./${folder}`)) ?? '');
  }

  close(): void {
    for (const queries of [this.lookups, this.contents, this.attributes]) queries?.close();
  }

  private async prefix(): Promise<string> {
    this.knownPrefix ??= (await this.git('rev-parse', '--show-prefix'))?.toString().replace(/\n$/, '') ?? '';
    return this.knownPrefix;
  }

  private async readBlob(id: string): Promise<Buffer | undefined> {
    const size = Number((await this.lookups.ask(id))?.split(' ')[2]);
    if (Number.isNaN(size) || size > MAX_FILE_BYTES) return undefined;
    this.contents ??= this.start('cat-file', '--batch');
    return (await this.contents.ask(id))?.includes(' blob ') ? this.contents.read(size) : undefined;
  }

  private async isConverted(file: string): Promise<boolean> {
    this.attributes ??= this.start('check-attr', '--stdin', ...CONVERSIONS);
    const answers = [await this.attributes.ask(`./${file}`)];
    while (answers.length < CONVERSIONS.length) answers.push(await this.attributes.readLine());
    return answers.some((answer) => !/: (unspecified|unset)$/.test(answer ?? ''));
  }

  private start(...args: string[]): GitQueries {
    return new GitQueries(args, { cwd: this.folder, env: this.env });
  }

  /** Git may store a text with other line ends than the file has. */
  private idsFor(bytes: Buffer): string[] {
    return getOrCreate(this.ids, bytes, () => {
      const forms = bytes.includes('\r\n') && !bytes.includes(0) ? [bytes, withoutReturnsBeforeFeeds(bytes)] : [bytes];
      return forms.map((form) => blobId(this.algorithm, form));
    });
  }

  private async git(...args: string[]): Promise<Buffer | undefined> {
    const { failed, stdout } = await runProgram('git', args, {
      cwd: this.folder,
      env: this.env,
      extendEnv: false,
      stdin: 'ignore',
      encoding: 'buffer',
      stripFinalNewline: false,
      timeout: FILTER_TIMEOUT_MS,
      maxBuffer: MAX_FILE_BYTES,
      reject: false,
    });
    return failed ? undefined : Buffer.from(stdout);
  }
}

/** In a large file, this loop is several times as fast as replacing in a string. */
function withoutReturnsBeforeFeeds(bytes: Buffer): Buffer {
  const result = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte !== CARRIAGE_RETURN || bytes[at + 1] !== LINE_FEED) result[length++] = byte;
  }
  return result.subarray(0, length);
}
