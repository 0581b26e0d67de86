/** What trying one part of the set-up showed. A warning is for what works, but less well than it could. */
export interface Diagnosis {
  part: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  /** What the user can do about it. */
  remedy?: string | undefined;
  /** A remedy that the editor can start with a click. */
  action?: 'set-up-model' | 'set-up-sandbox' | undefined;
}

export type Outcome = Omit<Diagnosis, 'part'>;
