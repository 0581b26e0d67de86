import { MessageChannel, SHARE_ENV, Worker } from 'node:worker_threads';
import type { Jobs, Services } from './file-thread.js';
import { link, type Remote } from './link.js';

export interface Connection<Service extends object> {
  service: Remote<Service>;
  close(): void;
}

type ServiceOf<Name extends keyof Services> = Awaited<ReturnType<Services[Name]>>;

let shared: Worker | undefined;

/** Makes a service in the file thread, which all sessions share. The rest are its options and what it may call back. */
export function connect<Name extends keyof Services>(
  name: Name,
  ...[options, host]: Parameters<Services[Name]>
): Connection<ServiceOf<Name>> {
  return connectTo(fileThread(), name, options, host);
}

export function inFileThread<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  signal?: AbortSignal,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  return jobIn(fileThread(), name, input, signal);
}

export async function jobIn<Name extends keyof Jobs>(
  thread: Worker,
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  signal?: AbortSignal,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const connection = connectTo(thread, 'job');
  const { service } = connection;
  try {
    return (await stoppable(service, signal, () => service.run(name, input as never))) as never;
  } finally {
    connection.close();
  }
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

export function startThread(): Worker {
  // A thread inherits its process's flags, and under --input-type it could not start from a file.
  const entry = `import ${JSON.stringify(new URL('./file-thread.js', import.meta.url).href)};`;
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(entry)}`), { env: SHARE_ENV });
  // Its ports close when it ends, which fails the open calls.
  worker.on('error', (error) => process.emitWarning(error)).unref();
  return worker;
}

export function fileThread(): Worker {
  return (shared ??= startThread().on('exit', () => (shared = undefined)));
}

function connectTo<Name extends keyof Services>(
  thread: Worker,
  name: Name,
  options?: unknown,
  host: object = {},
): Connection<ServiceOf<Name>> {
  const { port1: ours, port2: port } = new MessageChannel();
  thread.postMessage({ name, options, port }, [port]);
  return { service: link(ours, () => host), close: () => ours.close() };
}
