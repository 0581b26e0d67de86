// Some agents' tools ignore case by default, so a search without matches says whether ignoring case would find some.
import type { FileList } from '../../draft/files/open-file.js';
import type { Match, Query } from '../../exec/ripgrep.js';

/** Fewer files are searched twice in less time than it takes to start another search. */
const MIN_FILES_FOR_ONE_PASS = 5000;
/** A class that leaves characters out, such as `[^a]`, can match less when case is ignored. */
const MAY_EXCLUDE = /\[.*(\^|--|~~)|\\p/is;

export async function searchWithCaseHint(
  list: FileList,
  query: Query,
  { filter, limit }: Parameters<FileList['search']>[1],
): Promise<{ found: Match[]; hasOtherCase: boolean }> {
  if (query.ignoresCase) return { found: await list.search(query, { filter, limit }), hasOtherCase: false };
  const firstInAnyCase = async (): Promise<Match | undefined> =>
    (await list.search({ ...query, ignoresCase: true }, { filter, limit: 1 }))[0];

  if (list.paths.length < MIN_FILES_FOR_ONE_PASS || MAY_EXCLUDE.test(query.pattern)) {
    const found = await list.search(query, { filter, limit });
    return { found, hasOtherCase: found.length === 0 && (await firstInAnyCase()) !== undefined };
  }
  // The files before the first match in any case have no exact match either, so they are read only once.
  const first = await firstInAnyCase();
  if (!first) return { found: [], hasOtherCase: false };
  const found = await list.search(query, { filter: (file) => file >= first.path && filter(file), limit });
  return { found, hasOtherCase: found.length === 0 };
}
