// Ratings and hunk views. They are stored beside a session's log and not in it, so that they can be deleted.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { Refusal } from '../base/errors.js';
import { appendJsonLine, readJsonLines } from './json-lines.js';

const ratingSchema = z.object({
  /** The number of the reply or verdict in the log. */
  seq: z.int(),
  stars: z.int().min(1).max(5),
  at: z.string(),
  /** The content id of the verdict on the rated work. */
  content: z.string().optional(),
});
export type Rating = z.infer<typeof ratingSchema>;

const hunkViewSchema = z.object({
  hunk: z.string(),
  path: z.string(),
  /** How long the hunk was in view. */
  ms: z.number().min(0),
  isClicked: z.boolean(),
});
export type HunkView = z.infer<typeof hunkViewSchema>;

/** A fork has the same ids, so that a view counts once. */
const storedViewSchema = hunkViewSchema.extend({ id: z.string() });

const FILES = { ratings: 'ratings.jsonl', focus: 'focus.jsonl' };

export class Ratings {
  constructor(private readonly folder: string) {}

  /** The latest rating of each rated thing, the oldest first. */
  ratings(): Rating[] {
    const all = readJsonLines(path.join(this.folder, FILES.ratings), ratingSchema);
    return all.filter((rating) => all.findLast(({ seq }) => seq === rating.seq) === rating);
  }

  rate(rating: Omit<Rating, 'at'>): void {
    const parsed = ratingSchema.safeParse({ ...rating, at: new Date().toISOString() });
    if (!parsed.success) throw new Refusal(`A rating is a whole number from 1 to 5, and not ${rating.stars}.`);
    appendJsonLine(path.join(this.folder, FILES.ratings), parsed.data);
  }

  hunkViews(): z.infer<typeof storedViewSchema>[] {
    return readJsonLines(path.join(this.folder, FILES.focus), storedViewSchema);
  }

  addHunkView(view: HunkView): void {
    appendJsonLine(path.join(this.folder, FILES.focus), storedViewSchema.parse({ ...view, id: randomUUID() }));
  }

  erase(): void {
    for (const file of Object.values(FILES)) fs.rmSync(path.join(this.folder, file), { force: true });
  }
}
