// All that differs between Linux, macOS and Windows. No other folder asks which system it runs on.
import type { ChildProcess } from 'node:child_process';
import type { SandboxRemedy } from '../protocol/events/permissions.js';

export type Argv = [string, ...string[]];

export interface Platform {
  name: 'Linux' | 'macOS' | 'Windows';
  /** Files have modes, any user can make a link, and a program's name has no ending. */
  isPosix: boolean;
  /** Whether the system's usual file system ignores case. */
  ignoresCase: boolean;
  /** Whether /proc shows processes, sockets and open files. */
  hasProc: boolean;
  sandbox: 'bubblewrap' | 'seatbelt' | undefined;
  /** What would give this machine a sandbox, once it is known to have none. */
  sandboxRemedy(): Promise<SandboxRemedy | undefined>;

  /** The user's folder for data that can be made again. It does not roam, and is not backed up. */
  cacheFolder(): string;
  /** The folder in which an administrator configures Tiller for all users. */
  administratorsFolder(): string;
  /** Tiller's folder outside the user's profile, which no other user can open. Undefined until it has been made. */
  privateFolder(): string | undefined;
  makePrivateFolder(): string;

  /** The absolute path of a program on the PATH. The current folder is never searched. */
  findProgram(name: string): string | undefined;
  /** Where Chrome, Edge and Chromium install themselves, other than on the PATH. */
  browserPaths(): string[];
  shell(): Shell;
  start(argv: Argv, options: StartOptions): ProcessTree;

  /** Opens a file with a lock that ends with this process. Undefined if the lock is held. */
  openLocked(file: string): number | undefined;
  /** Copies a large file to a new path, as a clone where the file system can make one. */
  copyLargeFile(source: string, target: string): Promise<void>;
  /** Undefined if the system cannot be relied on to report every change below `root`. */
  watchTree(root: string, listener: WatchListener, options: WatchOptions): TreeWatcher | undefined;
  /** A tree with fewer entries is walked in less time than a watcher takes to answer. */
  minWatchedEntries: number;
  /** Lets other work go before the calling thread's, for good, if the system has a priority for each thread. */
  lowerThreadPriority(): void;
}

/** These paths start at the watched root, and use '/'. */
export interface WatchListener {
  /** An entry of a folder was made, changed or removed. Without a name, any of its entries may have been. */
  changed(folder: string, name?: string): void;
  /** Nothing is known any more of a folder and all below it, as after lost events. Each needs `add` again. */
  lost(folder: string): void;
}

export interface WatchOptions {
  /** Where a watcher may write a file that nobody sees: in the root, or the folder above it. It may be missing. */
  markerFolder: string;
}

export interface TreeWatcher {
  /** Reports the changes in a folder from now on, or returns false. `at` leads to it, and `device` holds it. */
  add(folder: string, at: string, device: number): boolean;
  remove(folder: string): void;
  /** Resolves when every change from before this call has been reported. */
  flush(): Promise<void>;
  close(): void;
}

export interface Shell {
  /** The name that the model is told. */
  name: string;
  syntax: 'bash' | 'sh' | 'powershell';
  /** Quotes a word, if it needs quotes. */
  quote(word: string): string;
  /** A command that prints this text on a line of its own. */
  print(text: string): string;
  /** What to start for a command line. In every shell, `&&` and `||` work, and parentheses undo a `cd` inside them. */
  launch(line: string, options: Pick<StartOptions, 'env' | 'isFilter'>): { argv: Argv; env: NodeJS.ProcessEnv };
}

export interface StartOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** A filter has an input, and keeps its two output streams apart. */
  isFilter?: boolean | undefined;
  /** Spares the processes that a command leaves behind on purpose, such as git's credential cache. */
  mayLeaveDaemons?: boolean | undefined;
}

/** A process with all that it starts. They end too if Tiller's own process dies. */
export interface ProcessTree {
  child: ChildProcess;
  /** Asks the processes to end, while the first one still runs. */
  interrupt(): void;
  /** Ends whatever is left. */
  kill(): Promise<void>;
}

/** How the editor's settings and tasks name each system. */
export const EDITOR_NAMES: Record<Platform['name'], string> = { Linux: 'linux', macOS: 'osx', Windows: 'windows' };
