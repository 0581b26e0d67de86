import goneText from '../../prompts/languages/errors-gone.md';
import errorsText from '../../prompts/languages/new-errors.md';
import { sha256 } from '../base/hash.js';
import { describeError, type CodeError } from '../protocol/events/code-errors.js';
import type { Events, RecordedEvent } from '../protocol/events/events.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';

const MAX_TOLD = 20;

/** Which of the draft's errors an agent's model knows of, as a fold over its log. */
export class ToldErrors {
  private known: string[] = [];
  /** An error that the user has accepted into their own files is no longer new, but it is not gone. */
  private hasUserAccepted = false;

  constructor(private readonly events: Events) {}

  apply(event: RecordedEvent): void {
    if (event.type === 'decision' && event.write) this.hasUserAccepted = true;
    if (event.type !== 'errors-told') return;
    this.known = event.known;
    this.hasUserAccepted = false;
  }

  reset(): void {
    this.known = [];
    this.hasUserAccepted = false;
  }

  hasUntold(errors: readonly CodeError[]): boolean {
    return keysOf(errors).some((key) => !this.known.includes(key));
  }

  /** Words for the model on what has changed since it was last told. Undefined if nothing has. */
  tell(errors: readonly CodeError[]): string | undefined {
    const keys = keysOf(errors);
    const added = errors.filter((_, index) => !this.known.includes(keys[index] ?? ''));
    if (added.length === 0 && keys.length === this.known.length) return undefined;
    const { hasUserAccepted } = this;
    this.events.record({ type: 'errors-told', added: added.slice(0, MAX_TOLD), known: keys });
    if (errors.length === 0) return hasUserAccepted ? undefined : goneText.trim();
    const open = [...added, ...errors.filter((error) => !added.includes(error))];
    return fill(errorsText, { errors: abridged(open.map(describeError), MAX_TOLD).join('\n') }).trim();
  }
}

/** An error keeps its key when lines are added above it. */
function keysOf(errors: readonly CodeError[]): string[] {
  const counts = new Map<string, number>();
  return errors.map(({ path, message }) => {
    const hash = sha256(path, message).slice(0, 12);
    const count = (counts.get(hash) ?? 0) + 1;
    counts.set(hash, count);
    return `${hash}.${count}`;
  });
}
