// A sorted listing in a form that crosses threads quickly. Receiving many strings in one message would hold up the host.
import { listFiles, type Listing } from './list-files.js';
import { createYielder } from './walk.js';

/** Each string is some paths with a zero character between them. */
type PackedPaths = string[];

const PATHS_IN_STRING = 1000;

export async function listFilesPacked(
  listing: Listing,
  signal: AbortSignal,
): Promise<Record<'files' | 'links', PackedPaths>> {
  const { files, links } = await listFiles(listing, signal);
  return { files: pack(files.sort()), links: pack(links.sort()) };
}

export async function unpackPaths(packed: PackedPaths, signal: AbortSignal): Promise<string[]> {
  const yieldToEventLoop = createYielder(signal);
  const paths: string[] = [];
  for (const some of packed) {
    paths.push(...some.split('\0'));
    await yieldToEventLoop();
  }
  return paths;
}

function pack(paths: string[]): PackedPaths {
  return Array.from({ length: Math.ceil(paths.length / PATHS_IN_STRING) }, (_, index) =>
    paths.slice(index * PATHS_IN_STRING, (index + 1) * PATHS_IN_STRING).join('\0'),
  );
}
