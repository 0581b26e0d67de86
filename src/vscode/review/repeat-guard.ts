import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';

/** The two clicks of a double click are nearer than this. */
export const DOUBLE_CLICK_MS = 300;
/** A held key repeats at least this often, and no finger does. */
const REPEAT_MS = 110;
/** The longest wait before a held key first repeats. */
const FIRST_REPEAT_MS = 750;

/** A decision brings the next hunk under the cursor, where a double click or a held key would decide it unseen. */
export class RepeatGuard {
  private clickedAt = -Infinity;
  private last = { key: '', at: -Infinity };
  private isHeld = false;
  private readonly turns = new Mutex();

  constructor(private readonly clock = { now: (): number => performance.now(), sleep: (ms: number) => sleep(ms) }) {}

  async click(decide: () => Promise<void>): Promise<void> {
    const now = this.clock.now();
    if (now - this.clickedAt < DOUBLE_CLICK_MS) return;
    this.clickedAt = now;
    await this.inTurn(decide);
  }

  /** Runs some work after the decisions that were asked for before it. */
  inTurn(work: () => Promise<void>): Promise<void> {
    return this.turns.runExclusive(work);
  }

  /** Presses take turns. One that `isEarly` came before the last was over, and so before its own hunk was shown. */
  async press(key: string, decide: (isEarly: boolean) => Promise<void>): Promise<void> {
    const now = this.clock.now();
    const gap = key === this.last.key ? now - this.last.at : Infinity;
    this.last = { key, at: now };
    // A busy editor can pass the repeats on in bursts, so it takes a longer gap to end a hold than to begin one.
    this.isHeld = gap < (this.isHeld ? DOUBLE_CLICK_MS : REPEAT_MS);
    if (this.isHeld) return;
    const isEarly = this.turns.isLocked();
    // Only what follows it tells the first repeat of a held key from a quick second press.
    const isFirstRepeat = gap < FIRST_REPEAT_MS && this.clock.sleep(REPEAT_MS).then(() => this.isHeld);
    await this.turns.runExclusive(async () => (await isFirstRepeat) || decide(isEarly));
  }
}
