// A marker is a file whose event shows how far a watcher's events have come.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** VS Code runs `git status` after each change in .git, except to a file that is named like Watchman's markers. */
const PREFIX = '.watchman-cookie-tiller-';

/** A replica gets no copy of a name in .git that ends in `.lock`. */
export function newMarkerName(): string {
  return `${PREFIX}${randomUUID()}.lock`;
}

/** Also true for the markers of other watchers. */
export function isMarkerName(name: string): boolean {
  return name.toLowerCase().startsWith(PREFIX);
}

/** Makes the file and removes it at once, so that an exit during the wait for its event leaves nothing behind. */
export function touchMarker(folder: string, name: string): void {
  const file = path.join(folder, name);
  const descriptor = fs.openSync(file, 'wx');
  try {
    // A virus scanner opens a file when it is closed, and could then prevent its removal.
    fs.unlinkSync(file);
  } finally {
    fs.closeSync(descriptor);
  }
}
