import { RedisSteerSource } from '../redis/steers.js';
import { UsageError } from '../usage-error.js';

/** Returns once Redis has the message, whether or not a run is listening yet. */
export async function steer(
  name: string,
  message: string,
  { redis }: { redis?: string | undefined },
): Promise<boolean> {
  if (redis === undefined) throw new UsageError('tiller steer needs --redis or TILLER_REDIS_URL.');
  const source = await RedisSteerSource.connect(redis, name);
  await source.push(message).finally(() => source.close());
  return true;
}
