import { messageOf } from './errors.js';

/** Wraps a host's callback, so that its errors become process warnings and cost the run nothing. */
export function shielded<Args extends unknown[]>(
  name: string,
  callback?: (...args: Args) => void,
): (...args: Args) => void {
  return (...args) => {
    try {
      callback?.(...args);
    } catch (error) {
      warn(name, error);
    }
  };
}

export function warn(name: string, error: unknown): void {
  process.emitWarning(`Tiller's ${name} callback failed: ${messageOf(error)}`);
}
