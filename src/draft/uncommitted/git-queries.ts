import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { programPath } from '../../exec/program-path.js';

/** A git command that answers each line of its input, so that thousands of questions cost one process. */
export class GitQueries {
  private readonly child: ChildProcessByStdio<Writable, Readable, null>;
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Buffer = Buffer.alloc(0);

  constructor(args: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
    this.child = spawn(programPath('git'), args, { ...options, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true });
    this.chunks = this.child.stdout[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
    // Without git, or outside a repository, the output ends and every answer is undefined.
    this.child.on('error', () => undefined);
    this.child.stdin.on('error', () => undefined);
  }

  ask(question: string): Promise<string | undefined> {
    this.child.stdin.write(`${question}\n`);
    return this.readLine();
  }

  async readLine(): Promise<string | undefined> {
    while (!this.unread.includes('\n')) if (!(await this.fill(this.unread.length + 1))) return undefined;
    return (await this.read(this.unread.indexOf('\n')))?.toString();
  }

  /** Reads `length` bytes, and skips the line end that follows them. */
  async read(length: number): Promise<Buffer | undefined> {
    if (!(await this.fill(length + 1))) return undefined;
    const bytes = this.unread.subarray(0, length);
    this.unread = this.unread.subarray(length + 1);
    return bytes;
  }

  close(): void {
    this.child.stdin.end();
  }

  private async fill(length: number): Promise<boolean> {
    const parts = [this.unread];
    for (let size = this.unread.length; size < length;) {
      const chunk = await this.chunks.next();
      if (chunk.done) return false;
      parts.push(chunk.value);
      size += chunk.value.length;
    }
    if (parts.length > 1) this.unread = Buffer.concat(parts);
    return true;
  }
}
