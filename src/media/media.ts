// Turns images and PDFs into what a model can take. Decoding is slow, and a damaged file can make it endless, so each
// file gets a thread that is ended at a time limit.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { hasCode, Refusal } from '../base/errors.js';
import type { MediaAnswer, MediaJobs } from './media-thread.js';

export type MediaKind = 'image' | 'pdf';

export const MAX_MEDIA_BYTES: Record<MediaKind, number> = { image: 20 * 2 ** 20, pdf: 50 * 2 ** 20 };

const TIME_LIMIT_MS = 20_000;
const MAX_HEAP_MEGABYTES = 1024;

/** Goes by the name. The content then decides an image's format. */
export function mediaKindOf(file: string): MediaKind | undefined {
  if (/\.pdf$/i.test(file)) return 'pdf';
  return /\.(png|jpe?g|gif|webp|bmp|tiff?)$/i.test(file) ? 'image' : undefined;
}

/** Throws a `Refusal` whose message starts with `name`, for a file that is damaged or too large. */
export async function decodeMedia<Kind extends MediaKind>(
  name: string,
  kind: Kind,
  input: Parameters<MediaJobs[Kind]>[0],
  signal: AbortSignal,
): Promise<Awaited<ReturnType<MediaJobs[Kind]>>> {
  // A thread inherits its process's flags, and under --input-type it could not start from a file.
  const entry = `import ${JSON.stringify(new URL('./media-thread.js', import.meta.url).href)};`;
  const thread = new Worker(new URL(`data:text/javascript,${encodeURIComponent(entry)}`), {
    workerData: { kind, input },
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MEGABYTES },
  });
  const timeLimit = AbortSignal.timeout(TIME_LIMIT_MS);
  try {
    const [answer] = (await once(thread, 'message', { signal: AbortSignal.any([signal, timeLimit]) })) as [MediaAnswer];
    if ('refusal' in answer) throw new Refusal(`${name} ${answer.refusal}`);
    return answer.result as Awaited<ReturnType<MediaJobs[Kind]>>;
  } catch (error) {
    if (timeLimit.aborted) throw new Refusal(`${name} could not be read within ${TIME_LIMIT_MS / 1000} s.`);
    throw hasCode(error, 'ERR_WORKER_OUT_OF_MEMORY') ? new Refusal(`${name} takes too much memory to read.`) : error;
  } finally {
    void thread.terminate();
  }
}
