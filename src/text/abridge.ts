/** The first items of a list for the model, and then how many are left out. */
export function abridged(items: string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items;
}
