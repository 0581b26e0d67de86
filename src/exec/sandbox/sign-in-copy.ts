import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { warn } from '../../base/callbacks.js';

const POLL_MS = 100;

/**
 * Keeps an agent's sign-in file and the copy in its private folder the same. The system copies the file, and Tiller
 * never has its content. Nothing simpler lets Codex save a refreshed token: it renames a new file over the old one,
 * which a mount refuses, and it refuses a file that has a hard link.
 */
export class SignInCopy {
  /** The stamps of both files when they were last the same. */
  private same: Stamps = { users: undefined, agents: undefined };
  private latest: Stamps;
  private readonly timer: NodeJS.Timeout;

  /** `staging` is a folder on the copy's file system, which the agent cannot write to. */
  constructor(
    private readonly users: string,
    private readonly agents: string,
    private readonly staging: string,
  ) {
    this.latest = this.stamps();
    this.reconcile(this.latest);
    this.timer = setInterval(() => this.follow({ isLast: false }), POLL_MS).unref();
  }

  close(): void {
    clearInterval(this.timer);
    this.follow({ isLast: true });
    fs.rmSync(this.agents, { recursive: true, force: true });
  }

  /** A file that has just changed may be half written. */
  private follow({ isLast }: { isLast: boolean }): void {
    try {
      const earlier = this.latest;
      const { users, agents } = (this.latest = this.stamps());
      if (isLast || (users === earlier.users && agents === earlier.agents)) this.reconcile(this.latest);
    } catch (error) {
      warn("agent's sign-in", error);
      this.same = this.latest;
    }
  }

  /** A sign-in or a sign-out outside the sandbox wins. The agent cannot delete the user's file. */
  private reconcile({ users, agents }: Stamps): void {
    if (users !== this.same.users) this.same = { users, agents: users && this.copyIn() };
    else if (agents !== undefined && agents !== this.same.agents)
      this.same = { users: this.copyOut() ?? users, agents };
    else return;
    if (this.same.agents === undefined) fs.rmSync(this.agents, { force: true });
  }

  private copyIn(): string | undefined {
    return replace(this.agents, this.users, path.join(this.staging, randomUUID()));
  }

  /** The agent could put a symbolic link in its file's place at any moment. A second name cannot be swapped. */
  private copyOut(): string | undefined {
    const pinned = path.join(this.staging, randomUUID());
    const { agents } = this.latest;
    fs.linkSync(this.agents, pinned);
    try {
      return stampOf(pinned) === agents ? replace(this.users, pinned, `${this.users}.${randomUUID()}`) : undefined;
    } finally {
      fs.rmSync(pinned);
    }
  }

  private stamps(): Stamps {
    return { users: stampOf(this.users), agents: stampOf(this.agents) };
  }
}

interface Stamps {
  users: string | undefined;
  agents: string | undefined;
}

/** Returns the new file's stamp. */
function replace(file: string, source: string, temporary: string): string | undefined {
  fs.copyFileSync(source, temporary, fs.constants.COPYFILE_EXCL);
  fs.chmodSync(temporary, 0o600);
  const stamp = stampOf(temporary);
  fs.renameSync(temporary, file);
  return stamp;
}

/** Undefined unless it is a regular file with content. */
function stampOf(file: string): string | undefined {
  const stats = fs.lstatSync(file, { bigint: true, throwIfNoEntry: false });
  return stats?.isFile() && stats.size > 0 ? [stats.ino, stats.size, stats.mtimeNs].join() : undefined;
}
