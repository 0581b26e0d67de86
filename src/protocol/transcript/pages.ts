import type { Item } from './items.js';

/** A list of items in pieces. A change copies one piece, and earlier states share the others. `flat()` gives the items. */
export type Pages = readonly (readonly Item[])[];

const PAGE_SIZE = 128;

export function append(pages: Pages, item: Item): Pages {
  const last = pages.at(-1);
  return last && last.length < PAGE_SIZE ? pages.with(-1, [...last, item]) : [...pages, [item]];
}

/** Puts some items, or none, in the place of one that is in the list. */
export function replace(pages: Pages, old: Item, ...items: Item[]): Pages {
  const at = pages.findLastIndex((page) => page.includes(old));
  const page = pages[at]?.flatMap((item) => (item === old ? items : item)) ?? [];
  return page.length > 0 ? pages.with(at, page) : pages.filter((_, index) => index !== at);
}

export function findFirst(pages: Pages, isWanted: (item: Item) => boolean): Item | undefined {
  return pages.find((page) => page.some(isWanted))?.find(isWanted);
}

export function findLast(pages: Pages, isWanted: (item: Item) => boolean = () => true): Item | undefined {
  return pages.findLast((page) => page.some(isWanted))?.findLast(isWanted);
}
