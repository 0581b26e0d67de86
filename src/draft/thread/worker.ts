// Starts and calls a file thread. This file does not know its jobs, so that a job can start helper threads itself.
import { MessageChannel, SHARE_ENV, Worker } from 'node:worker_threads';
import { link, type Remote } from './link.js';

export interface Connection<Service extends object> {
  service: Remote<Service>;
  close(): void;
}

export interface JobRunner {
  run(name: string, input: unknown): Promise<unknown>;
  stop(): void;
}

export function startThread(): Worker {
  // A thread inherits its process's flags, and under --input-type it could not start from a file.
  const entry = `import ${JSON.stringify(new URL('./file-thread.js', import.meta.url).href)};`;
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(entry)}`), { env: SHARE_ENV });
  // When the thread ends, its ports close, which fails the open calls.
  worker.on('error', (error) => process.emitWarning(error)).unref();
  return worker;
}

export function connectTo<Service extends object>(
  thread: Worker,
  name: string,
  options?: unknown,
  host: object = {},
): Connection<Service> {
  const { port1: ours, port2: port } = new MessageChannel();
  thread.postMessage({ name, options, port }, [port]);
  return { service: link(ours, () => host), close: () => ours.close() };
}

export async function runJob(thread: Worker, name: string, input: unknown, signal?: AbortSignal): Promise<unknown> {
  const connection = connectTo<JobRunner>(thread, 'job');
  const { service } = connection;
  return stoppable(service, signal, () => service.run(name, input)).finally(() => connection.close());
}

/** A signal cannot cross to another thread, so this tells the service to stop when it aborts. */
export async function stoppable<T>(
  service: { stop: { asEvent(): unknown } },
  signal: AbortSignal | undefined,
  call: () => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const stop = (): void => void service.stop.asEvent();
  signal?.addEventListener('abort', stop);
  try {
    return await call();
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener('abort', stop);
  }
}
