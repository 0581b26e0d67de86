import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { Socket } from 'node:net';
import { Refusal } from '../../base/errors.js';

/** An idle process that keeps a namespace or container alive. It ends when its input closes, so also when the host ends. */
export class KeepAliveProcess {
  /** The program must print a line that starts with "ready", and then read its input to the end. */
  static async start([program, ...args]: [string, ...string[]]): Promise<KeepAliveProcess> {
    const child = spawn(program, args, { cwd: '/', detached: true });
    const printed = { stdout: '', stderr: '' };
    const readyLine = await new Promise<string>((resolve, reject) => {
      child.stderr.setEncoding('utf8').on('data', (text: string) => (printed.stderr += text));
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        const line = /^ready(.*)\n/m.exec((printed.stdout += text));
        if (line) resolve(line[1]?.trim() ?? '');
      });
      child.on('error', reject).on('close', () => reject(new Refusal(printed.stderr.trim() || `${program} failed.`)));
    });
    // A program that forgets to dispose of its session must still be able to exit.
    child.unref();
    for (const stream of child.stdio) if (stream instanceof Socket) stream.unref();
    return new KeepAliveProcess(child, readyLine);
  }

  private constructor(
    private readonly child: ChildProcess,
    /** The text after "ready". */
    readonly readyLine: string,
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
