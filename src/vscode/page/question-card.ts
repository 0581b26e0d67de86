import type { PlanEdit } from '../../protocol/events/plan.js';
import type { ApprovalQuestion, QuestionCardData } from '../../protocol/page/status.js';
import type { ApprovalRequest, OpenQuestion } from '../../protocol/questions.js';
import { abridged } from '../../text/abridge.js';

const MAX_SCRIPTS_NAMED = 8;

/** The open question as its card shows it. */
export function questionCard(question: OpenQuestion, planEdit: PlanEdit | undefined): QuestionCardData {
  const { id } = question;
  switch (question.kind) {
    case 'trust':
      return { ...question, scripts: abridged(question.scripts, MAX_SCRIPTS_NAMED) };
    case 'ask':
      return { id, kind: 'ask', text: question.text, options: question.options ?? [] };
    case 'wait':
      return { id, kind: 'wait', command: question.command, seconds: question.limitMs / 1000 };
    default: {
      const { callId, agent, plan } = question;
      return { id, callId, agent, ...(plan ? { kind: 'plan', ...plan, edit: planEdit } : approvalCard(question)) };
    }
  }
}

function approvalCard(request: ApprovalRequest): ApprovalQuestion {
  const { subject, action, risk, reason, lack, why } = request;
  const { destinations, hasSecrets, hasLogins, isPublished, projectCommands } = request;
  const about = { subject, risk, reason, lack, why, destinations, hasSecrets, hasLogins, isPublished, projectCommands };
  switch (action?.kind) {
    case 'handoff':
      return { kind: 'handoff', ...about };
    case 'fetch':
      return { kind: 'fetch', ...about, scope: new URL(action.url).host };
    case 'agent':
      return { kind: 'agent', ...about, scope: action.name };
    case 'mcp':
      return { kind: 'mcp', ...about, scope: [action.server, action.tool].join('/') };
    default: {
      const port = action?.kind === 'command' && reason === 'service' ? action.port : undefined;
      return { kind: action?.kind === 'check' ? 'check' : 'command', ...about, scope: port?.toString() };
    }
  }
}
