import path from 'node:path';
import { Refusal } from '../base/errors.js';
import { holderOf, tryLock } from '../store/lock.js';

/** Locks a folder for this process, and returns the unlock function. `name` names the folder in the error. */
export function lockFolder(folder: string, name: string): () => void {
  const lock = path.join(folder, 'lock');
  const release = tryLock(lock);
  if (release) return release;
  const pid = holderOf(lock);
  const holder = pid === undefined ? 'another process' : `the process ${pid}`;
  throw new Refusal(`${name} is open in ${holder}. Let that finish, stop it, or close the chat in the editor.`);
}
