import fs from 'node:fs';
import type * as z from 'zod';
import { orUndefined, unlessMissing } from '../base/errors.js';
import { decodeLines } from '../text/decode.js';

/** The values in a file of JSON Lines. A line that is torn, or does not fit the schema, is left out. */
export function readJsonLines<T>(file: string, schema: z.ZodType<T>): T[] {
  const lines = unlessMissing(() => decodeLines(fs.readFileSync(file)).split('\n')) ?? [];
  return lines.flatMap((line) => orUndefined(() => [schema.parse(JSON.parse(line))]) ?? []);
}

/** The line end comes first, so that a line which a crash tore does not take the next one with it. */
export function appendJsonLine(file: string, value: unknown): void {
  fs.appendFileSync(file, `\n${JSON.stringify(value)}`, { mode: 0o600 });
}
