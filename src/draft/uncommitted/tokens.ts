// Compares text without its layout, which a formatter may change: spaces, quotes, commas and semicolons.

const TOKEN = /[\w\x80-\xff]+|[^\w\s'"`,;]/g;

/** How often each item occurs. */
export type Counts = Map<string, number>;

/** `line` is raw, so in UTF-16 it has a zero beside each letter. */
export function tokensOf(line: string): string[] {
  return line.replaceAll('\0', '').match(TOKEN) ?? [];
}

/** Equal for two lines that differ only in layout. Empty for a line that has nothing but layout. */
export function withoutLayout(line: string): string {
  return tokensOf(line).join(' ');
}

/** The items that occur more often in `more` than in `fewer`, and by how much. */
export function surplus(more: string[], fewer: string[]): Counts {
  const counts: Counts = new Map();
  for (const item of more) counts.set(item, (counts.get(item) ?? 0) + 1);
  for (const item of fewer) {
    const left = (counts.get(item) ?? 0) - 1;
    if (left > 0) counts.set(item, left);
    else counts.delete(item);
  }
  return counts;
}

/** The part of `wanted`, from 0 to 1, that the `offers` hold together. 0 if nothing is wanted. */
export function shareOf(wanted: Counts, offers: Counts[]): number {
  let found = 0;
  let total = 0;
  for (const [item, count] of wanted) {
    const offered = offers.reduce((sum, offer) => sum + (offer.get(item) ?? 0), 0);
    found += Math.min(count, offered);
    total += count;
  }
  return total === 0 ? 0 : found / total;
}
