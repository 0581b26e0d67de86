import fs from 'node:fs';
import path from 'node:path';
import { pathWithin } from '../../files/paths.js';
import { unlessUnreadable } from '../../files/walk.js';
import type { Stamp } from '../../index/stamp.js';
import type { TreePlan } from './tree-plan.js';

/** Where a link ends, after any further links. Undefined if it leads nowhere. */
export function linkDestination(root: string, file: string): string | undefined {
  const link = path.join(root, file);
  return fs.existsSync(link) ? unlessUnreadable(() => fs.realpathSync.native(link)) : undefined;
}

/** Finds the user's links that lead out of a root. A link is read again only when its stamp has changed. */
export class OutwardLinks {
  private known = new Map<string, { stamp: Stamp; leadsOutTo: string | undefined }>();

  constructor(private readonly root: string) {}

  /** The links that led out of the root in the last plan. Where they end can change while they stay as they are. */
  get revisited(): string[] {
    return [...this.known].flatMap(([file, { leadsOutTo }]) => (leadsOutTo === undefined ? [] : file));
  }

  /** Maps each outward link to where it ends. Further links may lead back into the root. */
  among({ entries, links }: TreePlan): Map<string, string> {
    const earlier = this.known;
    this.known = new Map();
    const outward = new Map<string, string>();
    for (const file of links) {
      const stamp = entries.get(file)?.stamp;
      if (stamp === undefined) continue;
      const known = earlier.get(file);
      const link = known?.stamp === stamp ? known : { stamp, leadsOutTo: this.leadsOutTo(file) };
      this.known.set(file, link);
      const destination = link.leadsOutTo && linkDestination(this.root, file);
      if (destination) outward.set(file, destination);
    }
    return outward;
  }

  /** Makes each of these links lead to the copy of where it ends, or else to the place that it leads to for the user. */
  redirect({ entries }: TreePlan, outward: ReadonlyMap<string, string>, copyOf: (real: string) => string): void {
    for (const [file, destination] of outward) {
      const entry = entries.get(file);
      const copy = copyOf(destination);
      const leadsTo = copy === destination ? this.known.get(file)?.leadsOutTo : copy;
      if (entry?.from === 'disk') entries.set(file, { ...entry, stamp: `${entry.stamp} to ${leadsTo}`, leadsTo });
    }
  }

  private leadsOutTo(file: string): string | undefined {
    const link = path.join(this.root, file);
    const next = path.resolve(path.dirname(link), unlessUnreadable(() => fs.readlinkSync(link)) ?? '.');
    return pathWithin(this.root, next) === undefined ? next : undefined;
  }
}
