// A sorted listing in a form that crosses threads quickly. Receiving many strings in one message would hold up the host.
import { listFiles, type Listing } from './list-files.js';

/** Each string is some paths with a zero character between them. */
export type PackedPaths = string[];

const PATHS_IN_STRING = 1000;

export async function listFilesPacked(
  listing: Listing,
  signal: AbortSignal,
): Promise<Record<'files' | 'links', PackedPaths>> {
  const { files, links } = await listFiles(listing, signal);
  return { files: pack(files), links: pack(links) };
}

function pack(paths: string[]): PackedPaths {
  return Array.from({ length: Math.ceil(paths.length / PATHS_IN_STRING) }, (_, index) =>
    paths.slice(index * PATHS_IN_STRING, (index + 1) * PATHS_IN_STRING).join('\0'),
  );
}
