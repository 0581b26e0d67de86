import type { AgentSession } from '../session/types.js';
import { Refusal } from '../store/errors.js';
import { isWarning } from '../verify/verdict.js';

/** Of these hunks, or of all. `remedy` says how they can be taken all the same. A note is confirmed by accepting. */
export function requireNoWarning(session: AgentSession, ids: string[] | undefined, remedy: string): void {
  const warnings = session
    .flags()
    .filter((flag) => isWarning(flag) && (!ids || flag.hunks?.some((id) => ids.includes(id))));
  if (warnings.length === 0) return;
  const lines = warnings.map(({ path = '', message }) => `  ${path}: ${message}`);
  throw new Refusal([`Nothing was accepted, since some of these hunks are flagged. ${remedy}`, ...lines].join('\n'));
}
