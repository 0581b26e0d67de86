import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '../../base/errors.js';
import { localUrlsIn } from '../../exec/network/loopback.js';
import { portsOfGroups, servedPorts } from '../../exec/network/tcp-table.js';
import { whilePaused } from '../../exec/pause.js';
import type { ProcessOptions, ProcessResult } from '../../exec/run-process.js';
import { platform } from '../../platform/platform.js';
import type { CommandEnd, Events } from '../../protocol/events/events.js';

export interface ProcessReport {
  id: number;
  output: string;
  /** Undefined while the process runs. */
  end?: CommandEnd | undefined;
}

interface Running extends ProcessReport {
  command: string;
  stop: AbortController;
  over: Promise<void>;
  pid?: number;
}

/** A process that is no command of the model's, so neither the user nor the model sees it among those. */
export interface UnlistedProcess {
  ended: Promise<ProcessResult>;
  stop: () => Promise<void>;
}

const MAX_RUNNING = 8;

/** A session's long-lived processes, such as a dev server. None outlives the session. */
export class BackgroundProcesses {
  private readonly all: Running[] = [];
  private readonly unlisted = new Set<UnlistedProcess & { pid?: number }>();

  constructor(private readonly events: Events) {}

  get running(): number {
    return this.all.filter(({ end }) => !end).length;
  }

  get isFull(): boolean {
    return this.running >= MAX_RUNNING;
  }

  /** Whether any process may write to the replica at any time, an unlisted one included. */
  get mayWrite(): boolean {
    return this.running + this.unlisted.size > 0;
  }

  /** The processes that have not ended, the latest first. */
  list(): (ProcessReport & { command: string })[] {
    return this.all.flatMap(({ id, command, output, end }) => (end ? [] : { id, command, output })).reverse();
  }

  /** For processes without a sandbox: the ports of this machine on which they listen. */
  async hostPorts(): Promise<number[]> {
    if (platform.isPosix) return portsOfGroups(this.pids);
    // Windows has no process groups, and a dev server prints its address.
    const printed = this.list().flatMap(({ output }) => localUrlsIn(output).map(({ port }) => Number(port)));
    return ((await servedPorts()) ?? []).filter((port) => printed.includes(port));
  }

  start(command: string, launch: (options: ProcessOptions) => Promise<ProcessResult>): number {
    if (this.isFull)
      throw new Refusal(`${MAX_RUNNING} background processes are running, which is the limit. Stop one first.`);
    const id = this.all.length + 1;
    const stop = new AbortController();
    this.events.record({ type: 'process-start', id, command });
    const over = launch({
      timeoutMs: Infinity,
      signal: stop.signal,
      onOutput: (output) => (started.output = output),
      onSpawn: (pid) => (started.pid = pid),
    })
      .catch(failedStart)
      .then((result) => {
        Object.assign(started, result);
        this.events.record({ type: 'process-end', id, end: result.end });
      })
      .catch((error: unknown) => process.emitWarning(`The end of a process was not logged: ${messageOf(error)}`));
    const started: Running = { id, command, output: '', stop, over };
    return this.all.push(started);
  }

  startUnlisted(launch: (options: ProcessOptions) => Promise<ProcessResult>): UnlistedProcess {
    const stopper = new AbortController();
    const ended = launch({ timeoutMs: Infinity, signal: stopper.signal, onSpawn: (pid) => (started.pid = pid) })
      .catch(failedStart)
      .finally(() => this.unlisted.delete(started));
    const stop = async (): Promise<void> => {
      stopper.abort();
      await ended;
    };
    const started: UnlistedProcess & { pid?: number } = { ended, stop };
    this.unlisted.add(started);
    return started;
  }

  /** A process's output so far, after it has ended or `waitMs` have passed. */
  async read(id: number, waitMs: number, signal: AbortSignal): Promise<ProcessReport> {
    const started = this.find(id);
    const done = new AbortController();
    await Promise.race([
      started.over,
      sleep(waitMs, undefined, { signal: AbortSignal.any([signal, done.signal]) }).catch(() => undefined),
    ]);
    done.abort();
    return { id, output: started.output, end: started.end };
  }

  /** For work on the replica. A dev server that kept running could remove a folder that Tiller is writing to. */
  whilePaused<T>(work: () => Promise<T>): Promise<T> {
    return whilePaused([...this.pids, ...[...this.unlisted].flatMap(({ pid }) => pid ?? [])], work);
  }

  async stop(id: number): Promise<void> {
    const { stop, over } = this.find(id);
    stop.abort();
    await over;
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.all.map(({ id }) => this.stop(id)), ...[...this.unlisted].map(({ stop }) => stop())]);
  }

  private get pids(): number[] {
    return this.all.flatMap(({ pid, end }) => (end ? [] : (pid ?? [])));
  }

  private find(id: number): Running {
    const started = this.all[id - 1];
    if (!started) throw new Refusal(`There is no background process ${id}. Processes end when the session is closed.`);
    return started;
  }
}

function failedStart(error: unknown): ProcessResult {
  return { end: { kind: 'exited', code: 1 }, output: messageOf(error) };
}
