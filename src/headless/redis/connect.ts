import type { Redis } from 'ioredis';
import { messageOf, Refusal } from '../../base/errors.js';
import { isUntrusted } from '../../net/certificates.js';
import { remedyFor } from '../../net/remedies.js';
import { UsageError } from '../usage-error.js';

const COMMAND_TIMEOUT_MS = 5000;

/** Fails at once if the server cannot be reached. Once connected, it reconnects by itself. */
export async function connectToRedis(url: string): Promise<Redis> {
  if (!URL.canParse(url) || !/^rediss?:$/.test(new URL(url).protocol))
    throw new UsageError('A Redis URL starts with redis:// or rediss://.');
  const { Redis } = await import('ioredis');
  const redis = new Redis(url, { lazyConnect: true, commandTimeout: COMMAND_TIMEOUT_MS });
  let lastError: unknown;
  redis.on('error', (error) => (lastError = error));
  try {
    await redis.connect();
    return redis;
  } catch (cause) {
    redis.disconnect();
    const remedy = isUntrusted(lastError) ? `. ${remedyFor(lastError)}` : '';
    throw new Refusal(`Redis at ${new URL(url).host} cannot be used: ${messageOf(lastError ?? cause)}${remedy}`, {
      cause,
    });
  }
}
