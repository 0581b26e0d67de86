import { isDoubt, type Finding } from '../../protocol/events/verdicts.js';
import type { FindingLine, OpenQuestion, VerdictCard } from '../../protocol/page.js';
import { hasAny, isWarning, type Verdict } from '../../verify/verdict.js';
import type { Chat } from '../chat/chat.js';

const ROLE_ORDER: FindingLine['role'][] = ['warning', 'doubt', 'failure', 'note', 'remark', 'old-failure'];

/** The latest verdict, where it has something to say beside the input box. */
export function verdictCard(chat: Chat): VerdictCard | undefined {
  const { latest, isPast } = chat.verdicts;
  if (!latest || chat.isRunning || (isPast && chat.pendingHunks.length === 0)) return undefined;
  // A goal that could not start has said so, and has judged nothing.
  if (chat.goal.standing?.phase === 'interrupted' && hasAny(latest.findings, ['set-up'])) return undefined;
  return cardOf(latest, chat);
}

/** A handoff may commit the work, so its card carries the verdict. */
export function questionWithVerdict(chat: Chat): OpenQuestion | undefined {
  const { open } = chat.questions;
  const { latest, isPast } = chat.verdicts;
  if (open?.kind !== 'handoff' || !latest) return open;
  const isOnOtherWork = isPast && latest.stale && chat.pendingHunks.length === 0;
  return isOnOtherWork ? open : { ...open, verdict: cardOf(latest, chat) };
}

function cardOf(verdict: Verdict & { stale: boolean }, chat: Chat): VerdictCard {
  const { level, stale, summary, confidence, dimensions, outcome, hasFailedBefore = false } = verdict;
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
  if (isDoubt(finding) || finding.kind === 'container') return 'doubt';
  if (finding.kind === 'failing-test') return 'failure';
  return finding.kind === 'old-failure' ? 'old-failure' : 'remark';
}

function remedyFor({ outcome, findings }: Verdict): VerdictCard['remedy'] {
  const remedied = findings.find(({ command }) => command !== undefined);
  if (remedied) return remedied.kind === 'stale-output' ? 'build-first' : 'run-rest';
  return outcome === 'not-run' ? 'other-check' : undefined;
}
