import { Refusal } from '../base/errors.js';

/** An error in the arguments, the environment or an input file. The command then exits with 2. */
export class UsageError extends Refusal {
  override name = 'UsageError';
}
