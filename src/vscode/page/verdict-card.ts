import { isDoubt, type Finding } from '../../protocol/events/verdicts.js';
import type { FindingLine, QuestionCardData, VerdictCard } from '../../protocol/page/status.js';
import { hasAny, isWarning, type Verdict } from '../../verify/verdict.js';
import type { Chat } from '../chat/chat.js';
import { questionCard } from './question-card.js';

const ROLE_ORDER: FindingLine['role'][] = ['warning', 'error', 'doubt', 'failure', 'note', 'remark', 'old-failure'];

/** The latest verdict, if it should be shown above the input box. */
export function verdictCard(chat: Chat): VerdictCard | undefined {
  const { latest, isBehind } = chat.verdicts;
  const { goal, result } = chat.state;
  if (!latest || isBehind || chat.isRunning || (result.isVerdictPast && chat.pendingHunks.length === 0))
    return undefined;
  // A goal that could not start has said so, and has judged nothing.
  if (goal.step === 'interrupted' && hasAny(latest.findings, ['set-up'])) return undefined;
  return cardOf(latest, chat);
}

/** A handoff may commit the work, so its card carries the verdict, and waits until that is up to date. */
export function questionWithVerdict(chat: Chat): QuestionCardData | undefined {
  const { question, result } = chat.state;
  const { latest, isBehind } = chat.verdicts;
  const card = question && questionCard(question, chat.planEdits.current);
  if (card?.kind !== 'handoff') return card;
  if (isBehind) return undefined;
  if (!latest || (result.isVerdictPast && latest.stale && chat.pendingHunks.length === 0)) return card;
  return { ...card, verdict: cardOf(latest, chat) };
}

function cardOf(verdict: Verdict & { stale: boolean }, chat: Chat): VerdictCard {
  const { level, stale, command, summary, confidence, dimensions, outcome, hasFailedBefore = false } = verdict;
  const { need } = chat.verdicts;
  const pending = new Set(chat.pendingHunks);
  // Accepting its hunks confirms a note.
  const isOpen = ({ isNote, hunks = [] }: Finding): boolean =>
    !isNote || hunks.length === 0 || hunks.some((id) => pending.has(id));
  const findings = chat.verdicts.findings
    .flatMap((finding, index): FindingLine[] => {
      const { message, path, line } = finding;
      return isOpen(finding) ? [{ index, role: roleOf(finding), message, path, line }] : [];
    })
    .sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
  return {
    level,
    stale,
    command,
    summary,
    confidence,
    dimensions,
    outcome,
    findings,
    remedy: remedyFor(verdict),
    isNarrowable: !stale && outcome === 'passed' && hasFailedBefore && pending.size > 1,
    need: need && { needed: need.needed.length, spare: chat.spareHunks.length, isMinimal: need.isMinimal },
  };
}

function roleOf(finding: Finding): FindingLine['role'] {
  if (finding.isNote) return 'note';
  if (isWarning(finding)) return 'warning';
  if (finding.kind === 'new-error') return 'error';
  if (isDoubt(finding) || finding.kind === 'container') return 'doubt';
  if (finding.kind === 'failing-test') return 'failure';
  return finding.kind === 'old-failure' ? 'old-failure' : 'remark';
}

function remedyFor({ outcome, findings }: Verdict): VerdictCard['remedy'] {
  const remedied = findings.find(({ command }) => command !== undefined);
  if (remedied) return remedied.kind === 'stale-output' ? 'build-first' : 'run-rest';
  return outcome === 'not-run' ? 'other-check' : undefined;
}
