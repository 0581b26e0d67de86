import type { ApprovalRequest } from '../../protocol/questions.js';

/** Whether a command or check asks for nothing that could lead to the true fix: no network, service, secret or engine. */
export function asksOnlyToRun({ action, reason }: ApprovalRequest): boolean {
  if (action?.kind !== 'command' && action?.kind !== 'check') return false;
  if (reason === 'containers' || action.hosts?.length) return false;
  return action.kind === 'check' || (!action.network && !action.secrets && action.port === undefined);
}
