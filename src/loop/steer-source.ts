/** A steer is its text, or its text with more. */
export type Steer = string | { message: string; focus?: string; id?: string };

/** A queue of steers. One that is filled from elsewhere can stand in for the default. */
export interface SteerSource {
  push(steer: Steer): void | Promise<void>;
  /** Takes all that wait, oldest first. */
  drain(): Steer[] | Promise<Steer[]>;
  size(): number | Promise<number>;
}

export class SteerQueue implements SteerSource {
  private readonly steers: Steer[] = [];

  push(steer: Steer): void {
    this.steers.push(steer);
  }

  drain(): Steer[] {
    return this.steers.splice(0);
  }

  size(): number {
    return this.steers.length;
  }
}
