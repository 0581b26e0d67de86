// What passes between a replica on the main thread and its tree in the file thread.
import type { LeftOut } from '../../protocol/events/events.js';
import type { FileVersion } from '../changes/version.js';
import type { ContentId } from '../work/content-id.js';
import type { GitAccess } from './git/git-access.js';
import type { UncopiedPaths } from './secrets/replica-secrets.js';
import type { SecretAccess } from './secrets/secret-filter.js';
import type { PathPair } from './unbound/path-map.js';

/** The calls that a tree makes to its session. These paths start at the workspace. */
export interface TreeHost {
  overlaid(file: string): Promise<FileVersion | undefined>;
  hasRoomFor(files: string[]): Promise<boolean>;
  misplacedAmong(files: string[]): Promise<string[]>;
  stage(file: string, seen: FileVersion | undefined, written: FileVersion | undefined): Promise<void>;
  leaveOut(paths: LeftOut[]): Promise<void>;
  /** The user's repository has moved on, and git has been copied afresh over what commands had done with it. */
  noteGitReset(): Promise<void>;
  showProgress(done: number, total: number): Promise<void>;
}

export interface SyncOptions extends SecretAccess {
  /** Paths outside the workspace that must not be copied in, wherever a link leads. */
  hidden: string[];
  /** Whether secret files are left out of git's history, though the tree has the real files. */
  screensHistory: boolean;
  /** Nobody waits for this sync. It shows no progress, and copies at a low priority. */
  isBackground?: boolean;
  /** Commands have run since the last thorough harvest. */
  mayHoldUnseen?: boolean;
}

export interface SyncResult extends UncopiedPaths {
  git: GitAccess;
  /** The copies of what the workspace depends on outside itself. */
  linked: PathPair[];
  /** Pieces of the values in secret files, by which a copy of such a value is recognized. */
  secretFragments: string[];
  /** About how much disk the replica takes. */
  bytes: number;
  /** For a check's replica, the id of its content. */
  id?: ContentId | undefined;
}
