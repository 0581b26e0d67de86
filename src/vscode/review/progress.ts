import { idsOf, type ReviewFile, type ReviewFileKey } from './review-file.js';

export interface Position {
  hunk: number;
  hunks: number;
  file: number;
  files: number;
}

const keyOf = ({ layer, path }: ReviewFileKey): string => `${layer} ${path}`;

/** Numbers the files and hunks of a review. Those that are decided keep their numbers, so that the count goes up. */
export class ReviewProgress {
  /** The ids of each file's hunks, decided or not. */
  private files = new Map<string, string[]>();
  private numbers = new Map<string, number>();
  private pending = new Set<string>();

  update(list: Pick<ReviewFile, 'layer' | 'path' | 'hunks'>[]): void {
    const isNewReview = list.length === 0 || list.some((file) => !this.files.has(keyOf(file)));
    const earlier = this.files;
    if (isNewReview) this.files = new Map();
    for (const file of list) {
      const key = keyOf(file);
      const ids = idsOf([file]);
      const known = earlier.get(key) ?? [];
      const isKnown = new Set(known);
      // Hunks that go as others come were edited, and not decided.
      this.files.set(key, ids.every((id) => isKnown.has(id)) ? known : this.withDecided(ids, known));
    }
    this.numbers = new Map([...this.files.keys()].map((key, index) => [key, index + 1]));
    this.pending = new Set(idsOf(list));
  }

  /** Undefined for a hunk that no update has listed yet. */
  of(file: ReviewFileKey, id: string): Position | undefined {
    const ids = this.files.get(keyOf(file)) ?? [];
    const hunk = ids.indexOf(id) + 1;
    const number = this.numbers.get(keyOf(file));
    return hunk > 0 && number ? { hunk, hunks: ids.length, file: number, files: this.files.size } : undefined;
  }

  /** `ids` with the decided ones of `known` at the numbers that those had. */
  private withDecided(ids: string[], known: string[]): string[] {
    const all = [...ids];
    const present = new Set(ids);
    for (const [index, id] of known.entries()) if (!this.pending.has(id) && !present.has(id)) all.splice(index, 0, id);
    return all;
  }
}
