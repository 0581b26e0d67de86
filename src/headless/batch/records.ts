import fs from 'node:fs';
import * as z from 'zod';
import { messageOf } from '../../base/errors.js';
import { decode } from '../../text/decode.js';
import { UsageError } from '../usage-error.js';

/** Close to the longest string that Node allows. */
const MAX_BYTES = 400 * 2 ** 20;

/** An id becomes part of a file's name. */
export const idSchema = z.string().regex(/^\w[\w.-]{0,150}$/, 'Expected letters, digits, dots and hyphens');

export function textOfFile(file: string): string {
  try {
    if (fs.statSync(file).size > MAX_BYTES) throw new Error('It has more than 400 MB.');
    return decode(fs.readFileSync(file));
  } catch (cause) {
    throw new UsageError(`${file} cannot be read. ${messageOf(cause)}`, { cause });
  }
}

/** The records of a JSON list, of one JSON object, or of JSON Lines. One invalid record fails the whole file. */
export function recordsIn<T>(text: string, file: string, schema: z.ZodType<T>): T[] {
  const lines = text
    .split(/\r\n?|\n/)
    .flatMap((line, at) => (line.trim() ? { line, place: `${file}, line ${at + 1}` } : []));
  if (lines.length === 0) throw new UsageError(`${file} is empty.`);
  const isByLine = /^\s*\{.*\}\s*$/s.test(lines[0]?.line ?? '');
  if (isByLine) return lines.map(({ line, place }) => checked(jsonIn(line, place), place, schema));
  const records = [jsonIn(text, file)].flat();
  if (records.length === 0) throw new UsageError(`${file} is an empty list.`);
  return records.map((value, at) => checked(value, `${file}, item ${at + 1}`, schema));
}

export function jsonIn(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new UsageError(`${place} is not JSON. ${messageOf(cause)}`, { cause });
  }
}

export function checked<T>(value: unknown, place: string, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new UsageError(`${place}:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** Ignores case, as some file systems do. */
export function requireDistinct<Key extends string>(records: Record<Key, string>[], key: Key, file: string): void {
  const ids = records.map((record) => record[key]);
  const seen = new Set<string>();
  const twice = ids.find((id) => seen.size === seen.add(id.toLowerCase()).size);
  if (twice !== undefined) throw new UsageError(`${file} has the id ${twice} twice.`);
}
