import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { isWithin, realPathOnceMade } from '../base/absolute-paths.js';
import { Refusal, unlessMissing } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { claimStore, GRANTS_FILE } from './moved-folders.js';
import { namesIn } from './names-in.js';
import { poolFor } from './replica-folders.js';

const RUN_ID = /^[\w-]+$/;

/** The only file that Tiller writes for itself in the workspace. */
export const LESSONS_FILE = '.tiller/lessons.md';
export const WORKSPACE_MCP_FILES = ['.vscode/mcp.json', '.mcp.json'];

/** Where Tiller keeps what belongs to one workspace. */
export class Home {
  /** The workspace's real path. */
  readonly workspace: string;
  /** The folder of all that Tiller stores, for every workspace. */
  readonly top: string;
  private readonly root: string;

  constructor(cwd: string, home = defaultHome()) {
    if (!unlessMissing(() => fs.statSync(cwd).isDirectory())) throw new Refusal(`There is no folder ${cwd}.`);
    this.workspace = fs.realpathSync.native(cwd);
    this.top = realPathOnceMade(path.resolve(home));
    if (isWithin(this.workspace, this.top)) {
      throw new Refusal(
        l10n.t('Tiller stores its data in {0}, which is inside {1}. Work in a narrower folder.', home, cwd),
      );
    }
    this.root = folderFor(this.top, this.workspace);
    fs.mkdirSync(this.root, { recursive: true, mode: 0o700 });
    claimStore(this.root, this.workspace);
  }

  get replicas(): string {
    return poolFor(this.workspace, this.top);
  }

  get grants(): string {
    return path.join(this.root, GRANTS_FILE);
  }

  get trusted(): string {
    return path.join(this.root, 'trusted.jsonl');
  }

  get timeLimits(): string {
    return path.join(this.root, 'time-limits.json');
  }

  /** Holds the time at which the user last deleted their insights. */
  get insightsCutOff(): string {
    return path.join(this.root, 'insights-since');
  }

  get runIds(): string[] {
    return namesIn(this.sessions).filter((name) => RUN_ID.test(name));
  }

  get sessions(): string {
    return path.join(this.root, 'sessions');
  }

  session(runId: string): string {
    if (!RUN_ID.test(runId)) throw new Refusal(`"${runId}" is not a run id.`);
    return path.join(this.sessions, runId);
  }
}

export function usersPolicy(home = defaultHome()): string {
  return path.join(home, 'policy.json');
}

export function usersRoles(home = defaultHome()): string {
  return path.join(home, 'agents');
}

/** Where the first release kept the replicas of each workspace. */
export function poolsInStore(home: string): string[] {
  const workspaces = path.join(home, 'workspaces');
  return namesIn(workspaces).map((name) => path.join(workspaces, name, 'replicas'));
}

export function poolInStore(home: string, workspace: string): string {
  return path.join(folderFor(home, workspace), 'replicas');
}

export function defaultHome(): string {
  return process.env.TILLER_HOME ?? path.join(os.homedir(), '.tiller');
}

function folderFor(home: string, workspace: string): string {
  return path.join(home, 'workspaces', sha256(workspace).slice(0, 16));
}
