import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { Socket } from 'node:net';
import { Refusal } from '../../base/errors.js';

/** A process that does nothing but keep something alive for later commands. It ends with its input, so with the host too. */
export class Holder {
  /** The program must print a line that starts with "ready", and then read its input to the end. */
  static async start([program, ...args]: [string, ...string[]]): Promise<Holder> {
    const child = spawn(program, args, { cwd: '/', detached: true });
    const said = { stdout: '', stderr: '' };
    const report = await new Promise<string>((resolve, reject) => {
      child.stderr.setEncoding('utf8').on('data', (text: string) => (said.stderr += text));
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        const line = /^ready(.*)\n/m.exec((said.stdout += text));
        if (line) resolve(line[1]?.trim() ?? '');
      });
      child.on('error', reject).on('close', () => reject(new Refusal(said.stderr.trim() || `${program} failed.`)));
    });
    // A program that forgets to dispose of its session must still be able to exit.
    child.unref();
    for (const stream of child.stdio) if (stream instanceof Socket) stream.unref();
    return new Holder(child, report);
  }

  private constructor(
    private readonly child: ChildProcess,
    /** The rest of its "ready" line. */
    readonly report: string,
  ) {}

  get isAlive(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  async stop(): Promise<void> {
    if (!this.isAlive) return;
    this.child.ref();
    this.child.stdin?.destroy();
    await once(this.child, 'exit');
  }
}
