import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Refusal, unlessMissing } from './errors.js';
import { sha256 } from './hash.js';

/** Where Tiller keeps what belongs to one workspace. */
export class Home {
  /** The workspace's real path. */
  readonly workspace: string;
  private readonly root: string;

  constructor(cwd: string, home = defaultHome()) {
    if (!unlessMissing(() => fs.statSync(cwd).isDirectory())) throw new Refusal(`There is no folder ${cwd}.`);
    this.workspace = fs.realpathSync.native(cwd);
    const realHome = realPathOnceMade(path.resolve(home));
    const relative = path.relative(this.workspace, realHome);
    if (relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative)) {
      throw new Refusal(`Tiller stores its data in ${home}, which is inside ${cwd}. Work in a narrower folder.`);
    }
    this.root = path.join(realHome, 'workspaces', sha256(this.workspace).slice(0, 16));
    fs.mkdirSync(this.root, { recursive: true, mode: 0o700 });
  }

  get replicas(): string {
    return path.join(this.root, 'replicas');
  }

  get allowedCommands(): string {
    return path.join(this.root, 'allowed-commands.jsonl');
  }

  session(runId: string): string {
    if (!/^[\w-]+$/.test(runId)) throw new Refusal(`"${runId}" is not a run id.`);
    return path.join(this.root, 'sessions', runId);
  }
}

/** The folders of replicas of all the workspaces in a home. */
export function replicaPools(home = defaultHome()): string[] {
  const workspaces = path.join(home, 'workspaces');
  return (unlessMissing(() => fs.readdirSync(workspaces)) ?? []).map((name) => path.join(workspaces, name, 'replicas'));
}

function defaultHome(): string {
  return process.env.TILLER_HOME ?? path.join(os.homedir(), '.tiller');
}

function realPathOnceMade(folder: string): string {
  const parent = path.dirname(folder);
  if (fs.existsSync(folder)) return fs.realpathSync.native(folder);
  return parent === folder ? folder : path.join(realPathOnceMade(parent), path.basename(folder));
}
