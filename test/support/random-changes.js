// Random changes to a tree, as editors, git and build tools make them.
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';

/** Wine goes on reporting the changes in a moved folder under its old path. */
const MOVES_FOLDERS = !(process.platform === 'win32' && process.env.WINEPREFIX);

const name = fc.constantFrom('a', 'b', 'c');
const file = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));

const ACTIONS = {
  write(at, _other, text) {
    fs.mkdirSync(path.dirname(at), { recursive: true });
    fs.writeFileSync(at, text);
  },
  /** The size and the time stay as they were. */
  overwrite(at, _other, text) {
    const { size, atime, mtime } = fs.statSync(at);
    fs.writeFileSync(at, text.padEnd(size).slice(0, size), { flag: 'r+' });
    fs.utimesSync(at, atime, mtime);
  },
  mkdir: (at) => fs.mkdirSync(at, { recursive: true }),
  remove: (at) => fs.rmSync(at, { recursive: true }),
  rename: (at, other) => fs.renameSync(at, other),
  /** On ext4 the new folder gets the inode of the old one. */
  recreate(at) {
    fs.rmSync(at, { recursive: true });
    fs.mkdirSync(at);
  },
  swap(at, other) {
    fs.renameSync(at, `${at}-aside`);
    try {
      fs.renameSync(other, at);
    } finally {
      fs.renameSync(`${at}-aside`, other);
    }
  },
  link: (at, other) => fs.symlinkSync(path.relative(path.dirname(at), other), at),
  makeExecutable: (at) => fs.chmodSync(at, 0o755),
};

export const randomChange = fc.record({
  action: fc.constantFrom('write', 'write', ...Object.keys(ACTIONS)),
  file,
  other: file,
  text: fc.constantFrom('one\n', 'two\n', 'three\n'),
});

/** A change that the tree does not allow, such as a write below a file, is skipped, as is one that leads through a link. */
export function makeChange(root, { action, file, other, text }) {
  const [at, otherAt] = [file, other].map((name) => path.join(root, name));
  const isLink = (folder) =>
    folder !== root &&
    (fs.lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink() || isLink(path.dirname(folder)));
  const isFolder = (entry) => fs.lstatSync(entry, { throwIfNoEntry: false })?.isDirectory();
  try {
    if (!MOVES_FOLDERS && ['rename', 'swap'].includes(action) && [at, otherAt].some(isFolder)) return;
    const follows = !['remove', 'rename', 'swap', 'recreate'].includes(action);
    if (![follows ? at : path.dirname(at), path.dirname(otherAt)].some(isLink)) ACTIONS[action](at, otherAt, text);
  } catch (error) {
    if (!error.syscall) throw error;
  }
}

/** More events than the system keeps for a watcher. Nothing reads them meanwhile, since this does not yield. */
export function overflowWatcher(root) {
  const limit = process.platform === 'linux' ? Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events')) : 4000;
  // The kernel merges an event with the same one before it, so two files take turns.
  const files = ['burst0', 'burst1'].map((name) => fs.openSync(path.join(root, name), 'w'));
  for (let count = 0; count <= limit; count++) fs.writeSync(files[count % 2], 'x', 0);
  for (const descriptor of files) fs.closeSync(descriptor);
}
