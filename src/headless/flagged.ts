import { Refusal } from '../base/errors.js';
import type { AgentSession } from '../session/types.js';
import { isWarning } from '../verify/verdict.js';

/** `remedy` says how they can be taken all the same. A note is confirmed by accepting. */
export function requireNoWarning(session: AgentSession, ids: string[], remedy: string): void {
  const warnings = session.flags().filter((flag) => isWarning(flag) && flag.hunks?.some((id) => ids.includes(id)));
  if (warnings.length === 0) return;
  const lines = warnings.map(({ path = '', message }) => `  ${path}: ${message}`);
  throw new Refusal([`Nothing was accepted, since some of these hunks are flagged. ${remedy}`, ...lines].join('\n'));
}
