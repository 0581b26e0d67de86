import v8 from 'node:v8';
import type { MessagePort } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { Refusal } from '../../base/errors.js';

/** The methods of an object in another thread. */
export type Remote<Theirs extends object> = BirpcReturn<Theirs, object>;

interface Message {
  /** What a call threw. The name is birpc's. */
  e?: unknown;
}

/** Lets each end of a port call the other's methods. The port keeps the process alive only while a call is open. */
export function link<Theirs extends object>(port: MessagePort, ours: () => object | Promise<object>): Remote<Theirs> {
  let openCalls = 0;
  const remote = createBirpc<Theirs, object>(
    {},
    {
      post: (bytes) => port.postMessage(bytes),
      on: (receive) => port.on('message', receive).unref(),
      // Unlike a port's own cloning, this keeps a Buffer a Buffer.
      serialize: (message: Message) => v8.serialize({ ...message, e: flatten(message.e) }),
      deserialize: (bytes: Uint8Array) => {
        const message = v8.deserialize(bytes) as Message;
        return { ...message, e: revive(message.e) };
      },
      resolver:
        (name) =>
        async (...args: unknown[]) => {
          const target = await ours();
          return Reflect.apply(Reflect.get(target, name) as () => unknown, target, args) as unknown;
        },
      async onRequest(request, send) {
        if (openCalls++ === 0) port.ref();
        try {
          await send(request);
        } finally {
          if (--openCalls === 0) port.unref();
        }
      },
      timeout: -1,
    },
  );
  port.once('close', () => remote.$close(new Error("Tiller's file thread has ended.")));
  return remote;
}

/** Cloning would drop an error's class and its code. */
function flatten(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const { name, message, stack, code } = error as NodeJS.ErrnoException;
  return { name, message, stack, code };
}

function revive(facts: unknown): unknown {
  if (typeof facts !== 'object' || facts === null) return facts;
  const kind: new () => Error = 'name' in facts && facts.name === 'Refusal' ? Refusal : Error;
  return Object.assign(new kind(), facts);
}
