import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { LoggedEvent } from '../protocol/events/events.js';
import { logIn, readEvents } from './event-log.js';

/** Folds a stored session's events. The result is cached in `file`, beside the log, until the log grows. */
export async function cachedFold<T>(
  file: string,
  schema: z.ZodType<T>,
  fold: (events: LoggedEvent[]) => T,
): Promise<T> {
  const folder = path.dirname(file);
  const { size: bytes } = await fs.promises.stat(logIn(folder));
  const kept = await fs.promises
    .readFile(file, 'utf8')
    .then((text) => z.object({ bytes: z.literal(bytes), value: schema }).parse(JSON.parse(text)))
    .catch(() => undefined);
  if (kept) return kept.value;
  const value = fold(await readEvents(folder));
  await fs.promises.writeFile(file, JSON.stringify({ bytes, value }), { mode: 0o600 }).catch(() => undefined);
  return value;
}
