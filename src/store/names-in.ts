import fs from 'node:fs';
import { unlessMissing } from '../base/errors.js';

/** The names in a folder. Empty if the folder is missing. */
export function namesIn(folder: string): string[] {
  return unlessMissing(() => fs.readdirSync(folder)) ?? [];
}
