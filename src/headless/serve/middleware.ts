// Access control. A page in the user's browser can reach loopback too, so a local address is not trusted.
import { timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { cors } from 'hono/cors';
import type { HttpBindings } from '@hono/node-server';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { sha256 } from '../../base/hash.js';
import { LOOPBACK_HOSTS } from '../../base/loopback.js';

export interface MiddlewareOptions {
  token: string;
  /** The allowed host names, besides the loopback names. */
  hosts: string[];
  origins: string[];
  requestsPerMinute: number;
}

type Handler = MiddlewareHandler<{ Bindings: HttpBindings }>;

const MAX_BODY_BYTES = 2 ** 20;

/** The handlers, in the order in which a request passes them. */
export function middleware({ token, hosts, origins, requestsPerMinute }: MiddlewareOptions): Handler[] {
  const names = [...LOOPBACK_HOSTS, ...hosts].map((name) => name.toLowerCase());
  const limiter = new RateLimiterMemory({ points: requestsPerMinute, duration: 60 });
  const hasToken = ({ req }: Context): boolean => {
    const given = /^Bearer +(\S+)$/i.exec(req.header('authorization') ?? '')?.[1] ?? '';
    return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)));
  };

  const hostAndOrigin: Handler = async (c, next) => {
    const host = c.req.header('host') ?? '';
    const origin = c.req.header('origin');
    if (!names.includes(host.toLowerCase().replace(/:\d+$/, '')))
      return c.json({ error: 'That Host is not allowed. See --allow-host.' }, 403);
    if (origin !== undefined && !origins.includes(origin))
      return c.json({ error: 'That Origin is not allowed. See --allow-origin.' }, 403);
    return next();
  };
  // Requests without the token are counted apart, so that they cannot use up the limit of the token's owner.
  const rate: Handler = async (c, next) => {
    const key = `${String(hasToken(c))} ${c.env.incoming.socket.remoteAddress ?? ''}`;
    const wait = await limiter.consume(key).then(
      () => undefined,
      (refusal: unknown) => Math.ceil((refusal as RateLimiterRes).msBeforeNext / 1000),
    );
    if (wait === undefined) return next();
    return c.json({ error: `More than ${requestsPerMinute} requests in a minute.` }, 429, {
      'retry-after': String(wait),
    });
  };
  const bearer: Handler = async (c, next) =>
    hasToken(c)
      ? next()
      : c.json({ error: 'The bearer token is wrong or missing.' }, 401, { 'www-authenticate': 'Bearer' });
  const size = bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError: (c) => c.json({ error: 'A body may have 1 MB at most.' }, 413),
  });

  return [hostAndOrigin, cors({ origin: origins }), rate, bearer, size];
}
