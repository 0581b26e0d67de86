import fs from 'node:fs';
import { unlessMissing } from '../base/errors.js';

/** A folder that is missing holds none. */
export function namesIn(folder: string): string[] {
  return unlessMissing(() => fs.readdirSync(folder)) ?? [];
}
