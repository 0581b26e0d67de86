import type { Redis } from 'ioredis';
import * as z from 'zod';
import { orUndefined, Refusal } from '../../base/errors.js';
import type { Steer, SteerSource } from '../../loop/steer-source.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import { connectToRedis } from './connect.js';

export interface RedisSteerOptions {
  /** Keeps every steer until `clear`, for work that another consumer would start again from the beginning. */
  keepsAll?: boolean;
}

/** A stream that nobody reads does not stay for ever. */
const LIFE_SECONDS = 7 * 24 * 60 * 60;

const fieldsSchema = z.object({
  message: z.string().refine((text) => text.trim() !== ''),
  id: z.string().optional(),
  focus: z.string().optional(),
  mode: z.enum(['quick', 'normal']).optional(),
  attachments: z
    .string()
    .transform((text) => orUndefined((): unknown => JSON.parse(text)))
    .pipe(z.array(z.custom<Attachment>(), 'Expected a JSON list'))
    .optional(),
});

/**
 * Steers on a Redis stream, for any number of senders and one consumer at a time. Reading takes nothing out: an entry is
 * deleted only once the consumer's log has it as delivered. So the successor of one that dies gets the rest, in order.
 */
export class RedisSteerSource implements SteerSource {
  private cursor = '-';
  /** The entries that have been read and not settled, by the ids of their steers. */
  private readonly unsettled = new Map<string, string[]>();

  static async connect(url: string, name: string, options: RedisSteerOptions = {}): Promise<RedisSteerSource> {
    return new RedisSteerSource(await connectToRedis(url), streamOf(name), options);
  }

  private constructor(
    private readonly redis: Redis,
    private readonly key: string,
    private readonly options: RedisSteerOptions,
  ) {}

  async push(steer: Steer): Promise<void> {
    const { message, id, focus, mode, attachments } = typeof steer === 'string' ? { message: steer } : steer;
    if (message.trim() === '') throw new Refusal('A steer needs some text.');
    const attachmentsText = attachments && JSON.stringify(attachments);
    const fields = Object.entries({ message, id, focus, mode, attachments: attachmentsText });
    await Promise.all([
      this.redis.xadd(this.key, '*', ...fields.flatMap(([name, value]) => (value === undefined ? [] : [name, value]))),
      this.redis.expire(this.key, LIFE_SECONDS),
    ]);
  }

  async drain(): Promise<Steer[]> {
    const entries = await this.unread();
    const last = entries.at(-1);
    if (last) this.cursor = `(${last[0]}`;
    return entries.flatMap(([entry, fields]) => {
      const named = fields.flatMap((name, at) => (at % 2 === 0 ? [[name, fields[at + 1]] as const] : []));
      const { data, error } = fieldsSchema.safeParse(Object.fromEntries(named));
      if (error) process.emitWarning(`The entry ${entry} of ${this.key} is no steer: ${z.prettifyError(error)}`);
      if (!data) return [];
      // After a crash, both the log and the stream have the steer, so it needs a stable id.
      const id = data.id ?? entry;
      const earlier = this.unsettled.get(id) ?? [];
      this.unsettled.set(id, [...earlier, entry]);
      return earlier.length > 0 ? [] : { ...data, id };
    });
  }

  async size(): Promise<number> {
    return (await this.unread()).length;
  }

  /** If the deletion does not reach Redis, the next consumer gets the steer again. */
  settle(id: string): void {
    const entries = this.unsettled.get(id);
    this.unsettled.delete(id);
    if (entries && !this.options.keepsAll) this.redis.xdel(this.key, ...entries).catch(() => undefined);
  }

  async clear(): Promise<void> {
    await this.redis.del(this.key);
  }

  async close(): Promise<void> {
    if (this.redis.status === 'ready') await this.redis.quit().catch(() => undefined);
    this.redis.disconnect();
  }

  /** While Redis is away the run goes on, and the steers wait there. */
  private async unread(): Promise<[id: string, fields: string[]][]> {
    return this.redis.status === 'ready' ? this.redis.xrange(this.key, this.cursor, '+').catch(() => []) : [];
  }
}

export function streamOf(name: string): string {
  return `tiller:steers:${name}`;
}
