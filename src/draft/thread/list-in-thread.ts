import type { Listing } from '../files/list-files.js';
import type { PackedPaths } from '../files/packed-listing.js';
import { createYielder } from '../files/walk.js';
import { inFileThread } from './connect.js';

/** `listFiles`, for the main thread. */
export async function listInThread(
  listing: Listing,
  signal?: AbortSignal,
): Promise<Record<'files' | 'links', string[]>> {
  const { files, links } = await inFileThread('listFilesPacked', listing, signal);
  return { files: await unpackPaths(files, signal), links: await unpackPaths(links, signal) };
}

async function unpackPaths(packed: PackedPaths, signal?: AbortSignal): Promise<string[]> {
  const yieldToEventLoop = createYielder(signal);
  const paths: string[] = [];
  for (const some of packed) {
    paths.push(...some.split('\0'));
    await yieldToEventLoop();
  }
  return paths;
}
