import { randomUUID } from 'node:crypto';
import os from 'node:os';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { Mutex } from 'async-mutex';
import { isWithin } from '../base/absolute-paths.js';
import { messageOf, Refusal } from '../base/errors.js';
import { getOrCreate } from '../base/maps.js';
import type { ReadyReplica } from '../draft/commands/draft-replicas.js';
import { statBelow } from '../draft/files/disk.js';
import { isDependency } from '../draft/files/folder-kinds.js';
import { runProgram } from '../exec/run-program.js';
import { lineOf } from '../exec/shell.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { warner } from '../runtime/warnings.js';
import type { Approvals } from '../tools/approvals.js';
import { languageOf, rootOf, serverKinds, type LanguageSettings } from './catalog.js';
import type { LanguageClient } from './clients/client.js';
import { RunningServer, ServerEnded, type Server } from './running-server.js';

/** Who can put a question to the user now. */
export interface Asking {
  approvals: Approvals;
  signal: AbortSignal;
}

const DEFAULT_TIMEOUT_MS = 60_000;
const DEFAULT_IDLE_MS = 600_000;
const HANG_FACTOR = 3;
/** A server that has crashed this often is left off. A hang counts as all of them. */
const MAX_FAILURES = 3;
const MAX_RUNNING = 4;
const PROBE_TIMEOUT_MS = 5000;
/** Past this many changed files, as after a switch of branch, a server is quicker to start anew. */
const MAX_TOUCHED = 2000;

/** The language servers of one draft. Each starts on first need, in the work replica and its sandbox. */
export class LanguageServers {
  /** Aborts when the draft's agent is disposed. */
  private readonly lifetime = new AbortController();
  /** The least recently used first. */
  private readonly running = new Map<string, RunningServer>();
  private readonly failures = new Map<string, { count: number; message: string }>();
  private readonly probes = new Map<string, Promise<boolean>>();
  /** The user's answers, by the kind of server, where there is no sandbox. */
  private readonly answers = new Map<string, boolean>();
  private readonly asking = new Mutex();
  readonly warnOnce: (messages: string[]) => void;

  constructor(
    private readonly context: AgentContext,
    private readonly settings: LanguageSettings,
  ) {
    this.warnOnce = warner('language-server', context.log);
  }

  get signal(): AbortSignal {
    return this.lifetime.signal;
  }

  get isAnyRunning(): boolean {
    return [...this.running.values()].some(({ isOver }) => !isOver);
  }

  get timeoutMs(): number {
    return this.settings.languageServerTimeoutMs ?? DEFAULT_TIMEOUT_MS;
  }

  /** The installed servers for these files, each with its files. */
  async serversFor(files: Iterable<string>): Promise<{ server: Server; files: string[] }[]> {
    const { cwd, draft } = this.context;
    const { kinds } = serverKinds(this.settings);
    const roots = [draft.commands.workReplica?.cwd ?? [], cwd].flat();
    const byFolder = new Map<string, Server | undefined>();
    const groups = new Map<string, { server: Server; files: string[] }>();
    for (const file of files) {
      const kind = isDependency(file) ? undefined : kinds.find((one) => languageOf(one, file));
      if (!kind) continue;
      const place = `${kind.name} ${path.posix.dirname(file)}`;
      if (!byFolder.has(place)) {
        const search = { roots, file, python: kind.languages.py ? draft.commands.python : undefined };
        const found = kind.find(search);
        const root = rootOf(kind, search);
        const server = found && { ...found, kind, root, key: JSON.stringify([found.argv, root]) };
        byFolder.set(place, server && (await this.isInstalled(server)) ? server : undefined);
      }
      const server = byFolder.get(place);
      if (server) getOrCreate(groups, server.key, () => ({ server, files: [] })).files.push(file);
    }
    return [...groups.values()];
  }

  /** A server runs the project's code, so without a sandbox it needs a yes. That is asked for once, and only with `asking`. */
  mayRun({ kind, argv }: Server, asking?: Asking): Promise<boolean> {
    return this.asking.runExclusive(async () => {
      const command = lineOf(argv);
      const action = { kind: 'command', command } as const;
      const permission = await this.context.services.guard.permit(action);
      if (permission.kind !== 'ask') return permission.kind !== 'denied';
      if (!asking || this.answers.has(kind.name)) return this.answers.get(kind.name) ?? false;
      const why = l10n.t(
        "This language server finds the errors that the model's edits cause. It can run the project's code. Your answer holds for this chat.",
      );
      const request = { callId: randomUUID(), tool: 'language-server', subject: command, action, why };
      const isAllowed = await asking.approvals.isAllowed(request, asking.signal);
      this.answers.set(kind.name, isAllowed);
      return isAllowed;
    });
  }

  /** Brings the replica up to date, and notes for each server what has changed in it. */
  async sync(signal: AbortSignal): Promise<ReadyReplica> {
    const { commands, changeSet } = this.context.draft;
    const ready = await commands.sync(AbortSignal.any([signal, this.signal]));
    if (ready.replica.holdsRealSecrets)
      throw new Refusal('No language server runs while a background process has the real secrets.');
    const touched = await ready.replica.takeTouched('language servers');
    for (const running of this.running.values()) {
      if (running.replica !== ready.replica || touched.length > MAX_TOUCHED) running.stop();
      for (const file of running.isOver ? [] : touched) {
        const stats = statBelow(ready.replica.cwd, file);
        if (!stats?.isDirectory())
          running.noteOnDisk(file, !stats ? 'deleted' : changeSet.peek(file)?.base ? 'changed' : 'created');
      }
    }
    return ready;
  }

  /** Runs `work` on a server, which is started if need be. Throws a `Refusal` if the server fails. The user is told of that. */
  async use<T>(
    server: Server,
    ready: ReadyReplica,
    work: (client: LanguageClient, running: RunningServer) => Promise<T>,
  ): Promise<T> {
    const { count = 0, message } = this.failures.get(server.key) ?? {};
    if (count >= MAX_FAILURES) throw new Refusal(message);
    const running = this.start(server, ready);
    try {
      return await running.use((client) => work(client, running), this.timeoutMs * HANG_FACTOR);
    } catch (error) {
      if (error instanceof Refusal && (!(error instanceof ServerEnded) || error.how === 'stopped')) throw error;
      // A server that has thrown may be in any state.
      running.stop();
      const cause = error instanceof ServerEnded ? error.message : `${server.kind.name}: ${messageOf(error)}`;
      const hasHung = error instanceof ServerEnded && error.how === 'hung';
      this.failures.set(server.key, { count: hasHung ? MAX_FAILURES : count + 1, message: cause });
      if (count === 0) this.warnOnce([cause]);
      throw new Refusal(cause, { cause: error });
    }
  }

  /** No server watches the project's dependencies reliably, so each starts anew after an install. */
  restart(): void {
    for (const running of this.running.values()) running.stop();
    this.failures.clear();
  }

  async dispose(): Promise<void> {
    this.lifetime.abort();
    this.restart();
    await Promise.all([...this.running.values()].map(({ ended }) => ended));
  }

  private start(server: Server, ready: ReadyReplica): RunningServer {
    this.signal.throwIfAborted();
    for (const [key, { isOver }] of this.running) if (isOver) this.running.delete(key);
    const running =
      this.running.get(server.key) ??
      new RunningServer(server, ready, {
        python: this.context.draft.commands.python?.interpreter,
        idleMs: this.settings.languageServerIdleMs ?? DEFAULT_IDLE_MS,
      });
    this.running.delete(server.key);
    this.running.set(server.key, running);
    for (const oldest of [...this.running.values()].slice(0, -MAX_RUNNING)) oldest.stop();
    return running;
  }

  /** The probe runs outside the sandbox, so never for a program of the project's, and not in its folder. */
  private async isInstalled({ kind: { probe }, argv: [program] }: Server): Promise<boolean> {
    if (!probe || !path.isAbsolute(program) || isWithin(this.context.cwd, program)) return true;
    const options = { cwd: os.homedir(), timeout: PROBE_TIMEOUT_MS, reject: false } as const;
    return getOrCreate(this.probes, program, async () => !(await runProgram(program, probe, options)).failed);
  }
}
