import { orUndefined } from '../../base/errors.js';
import { stampAt } from './repository.js';

/** The files from which some rules were read, so that what follows from the rules can be kept until one changes. */
export class RuleSources {
  private readonly stamps = new Map<string, string | undefined>();

  /** Call this before the file is read. It may be missing. */
  add(absolute: string): void {
    if (!this.stamps.has(absolute)) this.stamps.set(absolute, stampOrNone(absolute));
  }

  areUnchanged(): boolean {
    return [...this.stamps].every(([absolute, stamp]) => stampOrNone(absolute) === stamp);
  }
}

function stampOrNone(absolute: string): string | undefined {
  return orUndefined(() => stampAt(absolute));
}
