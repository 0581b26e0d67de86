import type { ToolErrorKind } from '../protocol/events/events.js';

/** 'gated' is no failure: the call came while nothing may be changed, as before a plan is approved. */
type FailureKind = ToolErrorKind | 'gated';

/** A request that Tiller declines. Its message names the cause and is fit to show to the user or the model. */
export class Refusal extends Error {
  override name = 'Refusal';
  /** The kind of failure to log if this ends a tool call. */
  readonly fault: FailureKind;

  constructor(message?: string, { fault = 'refused', ...options }: ErrorOptions & { fault?: FailureKind } = {}) {
    super(message, options);
    this.fault = fault;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether `error` is a system error with one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** The result of a call, or undefined if it fails with one of these system error codes. */
export function unlessCode<T>(codes: string[], call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** The result of a file system call, or undefined if its path does not exist. */
export function unlessMissing<T>(call: () => T): T | undefined {
  return unlessCode(['ENOENT', 'ENOTDIR'], call);
}

/** The result of a call, or undefined if it throws. Only for calls whose errors mean nothing to the caller. */
export function orUndefined<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}
