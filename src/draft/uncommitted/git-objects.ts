import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { createHash } from 'node:crypto';
import readline from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { repositoryNeutralEnv } from '../../exec/git.js';
import { runProgram } from '../../exec/run-program.js';
import type { FileType } from '../../store/changes.js';
import { sha256 } from '../../store/hash.js';
import { MAX_FILE_BYTES } from '../version.js';

/** Looking at the user's repository must fetch nothing, in a partial clone or with LFS. */
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '', GIT_LFS_SKIP_SMUDGE: '1', GIT_OPTIONAL_LOCKS: '0' };
const TYPES: Record<string, FileType> = { '100644': 'file', '100755': 'executable', '120000': 'link' };
const LFS_POINTER = /^version https:\/\/git-lfs\.\S+\noid sha256:(\w{64})\n/;
const MAX_POINTER_BYTES = 1024;
/** A filter may wait for a password. */
const FILTER_TIMEOUT_MS = 10_000;
const SHA1_LENGTH = 40;

/** Reads the objects of one of the user's repositories. One process answers all lookups, a formatter's thousands too. */
export class GitObjects {
  private readonly lookups: ChildProcessByStdio<Writable, Readable, null>;
  private readonly answers: AsyncIterator<string>;
  private readonly env = { ...repositoryNeutralEnv(), ...OFFLINE };
  private algorithm = 'sha1';
  private knownPrefix: string | undefined;

  /** Undefined if `folder` is in no repository, or git is not installed. Paths start at that folder. */
  static async open(folder: string): Promise<GitObjects | undefined> {
    const objects = new GitObjects(folder);
    const head = await objects.ask('HEAD');
    if (head === undefined) return undefined;
    if (head.indexOf(' ') > SHA1_LENGTH) objects.algorithm = 'sha256';
    return objects;
  }

  private constructor(private readonly folder: string) {
    this.lookups = spawn('git', ['cat-file', '--batch-check'], {
      cwd: folder,
      env: this.env,
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    });
    const lines = readline.createInterface({ input: this.lookups.stdout });
    this.answers = lines[Symbol.asyncIterator]();
    this.lookups.on('error', () => lines.close());
    this.lookups.stdin.on('error', () => undefined);
  }

  /** The id of a file in HEAD, or at a stage of the index: 0, or 1 to 3 in a conflict. */
  async idOf(file: string, source: 'HEAD' | 0 | 1 | 2 | 3): Promise<string | undefined> {
    if (/[\r\n]/.test(file)) return undefined;
    const answer = await this.ask(`${source === 'HEAD' ? source : `:${source}`}:./${file}`);
    return /^(\w+) blob \d+$/.exec(answer ?? '')?.[1];
  }

  /** Whether the repository has these bytes, in any commit or stash. */
  async has(bytes: Buffer): Promise<boolean> {
    for (const id of this.idsFor(bytes)) if ((await this.ask(id))?.includes(' blob ')) return true;
    return false;
  }

  /** Whether these are the bytes of that object. False may be due to a filter. */
  isPlainly(id: string, bytes: Buffer): boolean {
    return this.idsFor(bytes).includes(id);
  }

  /** An object as a checkout writes it to `file`. For an LFS pointer, that is the one of `candidates` that it names. */
  async read(id: string, file: string, candidates: Buffer[]): Promise<Buffer | undefined> {
    const bytes =
      (await this.git('cat-file', '--filters', `--path=${await this.prefix()}${file}`, id)) ??
      (await this.git('cat-file', 'blob', id));
    const pointsTo = LFS_POINTER.exec(bytes?.toString('latin1', 0, MAX_POINTER_BYTES) ?? '')?.[1];
    return (pointsTo && candidates.find((candidate) => sha256(candidate) === pointsTo)) || bytes;
  }

  async typeInHead(file: string): Promise<FileType | undefined> {
    const entry = await this.git('--literal-pathspecs', 'ls-tree', 'HEAD', '--', file);
    return TYPES[entry?.toString().split(' ')[0] ?? ''];
  }

  async isFolderInHead(folder: string): Promise<boolean> {
    return /^\w+ tree \d+$/.test((await this.ask(`HEAD:./${folder}`)) ?? '');
  }

  close(): void {
    this.lookups.stdin.end();
  }

  private async prefix(): Promise<string> {
    this.knownPrefix ??= (await this.git('rev-parse', '--show-prefix'))?.toString().replace(/\n$/, '') ?? '';
    return this.knownPrefix;
  }

  private async ask(name: string): Promise<string | undefined> {
    this.lookups.stdin.write(`${name}\n`);
    const answer = await this.answers.next();
    return answer.done ? undefined : answer.value;
  }

  /** Git may store a text with other line ends than the file has. */
  private idsFor(bytes: Buffer): string[] {
    const forms = [bytes];
    if (bytes.includes('\r\n') && !bytes.includes(0))
      forms.push(Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'));
    return forms.map((form) => createHash(this.algorithm).update(`blob ${form.length}\0`).update(form).digest('hex'));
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
