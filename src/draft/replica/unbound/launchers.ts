// On Windows, a Python tool such as pytest.exe is a small program that holds the absolute path of its interpreter.
import path from 'node:path';
import type { PathMap } from './path-map.js';

const INTERPRETER = String.raw`[A-Za-z]:[\\/][^\0\r\n":]{1,1000}?pythonw?\.exe`;
/** pip, Poetry and conda put a #! line between the program and a ZIP archive. The line may have any length. */
const BEFORE_ARCHIVE = new RegExp(String.raw`(?<=#!"?)${INTERPRETER}(?=[^\r\n]{0,20}[\r\n]+PK\x03\x04)`, 'g');
/** uv records the path's length elsewhere in the program, and takes a path relative to the program's own folder. */
const COUNTED = new RegExp(String.raw`(?<!#!"?)${INTERPRETER}`, 'g');

export function isLauncher(file: string): boolean {
  return /(^|\/)Scripts\/[^/]+\.exe$/i.test(file);
}

/** A launcher that starts the replica's interpreter, which imports the draft, in place of the user's. */
export function relocateLauncher(bytes: Buffer, toCopy: PathMap): Buffer {
  const moved = (found: string): string => Buffer.from(toCopy.inText(decoded(found))).toString('latin1');
  const beside = (found: string): string => {
    const name = path.win32.basename(found);
    const isBeside = /[\\/]Scripts[\\/][^\\/]+$/i.test(found) && moved(found) !== found;
    return isBeside ? '.\\'.padEnd(found.length - name.length, '\\') + name : found;
  };
  const text = bytes.toString('latin1');
  return Buffer.from(text.replace(COUNTED, beside).replace(BEFORE_ARCHIVE, moved), 'latin1');
}

/** Whether a launcher still starts an interpreter of the user's. uv's also has the path in a comment, which does no harm. */
export function startsUsersInterpreter(bytes: Buffer, toCopy: PathMap): boolean {
  const text = bytes.toString('latin1');
  const interpreters = [...text.matchAll(COUNTED), ...text.matchAll(BEFORE_ARCHIVE)].map(([found]) => decoded(found));
  return interpreters.some((interpreter) => toCopy.inText(interpreter) !== interpreter);
}

function decoded(latin1: string): string {
  return Buffer.from(latin1, 'latin1').toString();
}
