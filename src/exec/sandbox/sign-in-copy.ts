import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { warn } from '../../base/callbacks.js';
import { programPath } from '../program-path.js';

interface Files {
  users: string;
  agents: string;
  /** A folder on the copy's file system, which the agent cannot write to. */
  staging: string;
  /** A pattern for ripgrep. A copy that matches it does not go back. */
  unsafe: string | undefined;
}

interface Stamps {
  users: string | undefined;
  agents: string | undefined;
}

const POLL_MS = 100;
const JSON_OBJECT = String.raw`(?s)\A\s*\{.*\}\s*\z`;

/**
 * Keeps an agent's sign-in file and the copy in its private folder the same. The system copies the file and ripgrep
 * checks it, so Tiller never has its content. Nothing simpler lets Codex save a refreshed token: it renames a new file
 * over the old one, which a mount refuses, and it refuses a file that has a hard link.
 */
export class SignInCopy {
  /** The stamps of both files when they were last reconciled. */
  private same: Stamps = { users: undefined, agents: undefined };
  private latest: Stamps;
  private hasWarned = false;
  private readonly timer: NodeJS.Timeout;

  constructor(private readonly files: Files) {
    this.latest = this.stamps();
    this.reconcile(this.latest);
    this.timer = setInterval(() => this.follow({ isLast: false }), POLL_MS).unref();
  }

  close(): void {
    clearInterval(this.timer);
    this.follow({ isLast: true });
    fs.rmSync(this.files.agents, { recursive: true, force: true });
  }

  /** A file that has just changed may be half written. A copy that fails is tried again. */
  private follow({ isLast }: { isLast: boolean }): void {
    try {
      const earlier = this.latest;
      const { users, agents } = (this.latest = this.stamps());
      if (isLast || (users === earlier.users && agents === earlier.agents)) this.reconcile(this.latest);
    } catch (error) {
      if (!this.hasWarned) warn("agent's sign-in", error);
      this.hasWarned = true;
    }
  }

  /** A sign-in or a sign-out outside the sandbox wins. The agent cannot delete the user's file. */
  private reconcile({ users, agents }: Stamps): void {
    if (users !== this.same.users) this.same = { users, agents: this.copyIn(users !== undefined) };
    else if (agents !== undefined && agents !== this.same.agents)
      this.same = { users: this.copyOut(agents) ?? users, agents };
  }

  /** This and `copyOut` return the stamp of the file that they have written. */
  private copyIn(exists: boolean): string | undefined {
    const { users, agents, staging } = this.files;
    if (exists) return replace(agents, users, path.join(staging, randomUUID()), () => true);
    fs.rmSync(agents, { force: true });
    return undefined;
  }

  /** The agent could put a symbolic link in its file's place at any moment. A second name cannot be swapped. */
  private copyOut(stamp: string): string | undefined {
    const { users, agents, staging, unsafe } = this.files;
    const isFit = (file: string): boolean =>
      (!users.endsWith('.json') || matches(file, JSON_OBJECT)) && !(unsafe !== undefined && matches(file, unsafe));
    const pinned = path.join(staging, randomUUID());
    fs.linkSync(agents, pinned);
    try {
      return stampOf(pinned) === stamp ? replace(users, pinned, `${users}.${randomUUID()}`, isFit) : undefined;
    } finally {
      fs.rmSync(pinned);
    }
  }

  private stamps(): Stamps {
    return { users: stampOf(this.files.users), agents: stampOf(this.files.agents) };
  }
}

function replace(
  file: string,
  source: string,
  temporary: string,
  isFit: (file: string) => boolean,
): string | undefined {
  try {
    fs.copyFileSync(source, temporary, fs.constants.COPYFILE_EXCL);
    fs.chmodSync(temporary, 0o600);
    if (!isFit(temporary)) return undefined;
    const stamp = stampOf(temporary);
    fs.renameSync(temporary, file);
    return stamp;
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

function matches(file: string, pattern: string): boolean {
  const flags = ['--no-config', '--quiet', '--text', '--multiline', '--regexp', pattern];
  const { status, error } = spawnSync(programPath(rgPath), [...flags, '--', file], { stdio: 'ignore' });
  if (status !== 0 && status !== 1) throw error ?? new Error(`ripgrep could not check ${file}.`);
  return status === 0;
}

/** Undefined unless it is a regular file with content. */
function stampOf(file: string): string | undefined {
  const stats = fs.lstatSync(file, { bigint: true, throwIfNoEntry: false });
  return stats?.isFile() && stats.size > 0 ? [stats.ino, stats.size, stats.mtimeNs].join() : undefined;
}
