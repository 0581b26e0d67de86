import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import type { ChangeManager } from '../draft/review/change-manager.js';
import { describeFinding } from '../goal/evidence.js';
import type { Charge, LoggedEvent } from '../protocol/events/events.js';
import type { Finding } from '../protocol/events/verdicts.js';
import { NOTHING_SPENT, plus } from '../protocol/spending.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { verifyEventLog } from '../store/chain.js';
import { code, fenced } from '../text/markdown.js';
import type { Flags } from '../verify/flags.js';
import { isWarning, type Verdict } from '../verify/verdict.js';
import { acceptedIn, taskIn } from './accepted.js';

export interface Receipt {
  markdown: string;
  /** The accepted diff, whose hash the Markdown gives. */
  patch: Buffer;
}

export async function receiptOf(context: AgentContext, changes: ChangeManager, logPath: string): Promise<Receipt> {
  const { cwd, verifier, flags } = context;
  const { runId, forms } = context.services;
  const { timeline } = context.log;
  const { ok, brokenAt, caveat } = await verifyEventLog(logPath);
  if (!ok)
    throw new Refusal(l10n.t('The audit log is broken at line {0}, so it vouches for nothing.', String(brokenAt)));
  if ((await changes.trial.list()).length > 0)
    throw new Refusal(l10n.t('Some changes are still applied temporarily. Keep or revert them first.'));

  const all = timeline.since(1);
  const verdict = await verifier.latest([]);
  const { patch, files } = await acceptedIn(all, { cwd, forms });
  const charges = all.filter((event) => event.type === 'charge');
  const head = all.at(-1);
  const facts = {
    'Accepted diff': files.length > 0 ? `SHA-256 ${code(sha256(patch))}` : 'nothing has been accepted',
    Files: files.map(code).join(', ') || 'none',
    Check: describeCheck(verdict),
    ...describeFindings(findingsOn(all, verdict, flags)),
    Models: [...new Set(charges.map(({ model }) => code(model)))].join(', ') || 'none',
    Cost: describeCost(charges),
    Session: code(runId),
    'Chain head': `${code(head?.hash ?? '')}, event ${String(head?.seq)} at ${String(head?.at)}`,
    ...(caveat === 'earlier-gap' && { Gap: 'events were cut from the log before the session went on' }),
  };
  const lines = Object.entries(facts).map(([name, value]) => `- **${name}:** ${value}`);
  const tasks = timeline
    .inForce()
    .flatMap(taskIn)
    .map((task) => fenced(task));
  return { markdown: `${['## Tiller receipt', '**Task**', ...tasks, lines.join('\n')].join('\n\n')}\n`, patch };
}

function describeCheck(verdict: (Verdict & { stale: boolean }) | undefined): string {
  if (!verdict) return 'none was run';
  const { outcome, summary, stale } = verdict;
  const where = stale ? '**not** on the workspace as it is now' : 'on exactly the workspace as it is now';
  return outcome === 'unchecked' ? code(summary) : `${code(summary)}, ${where}`;
}

/** The latest verdict's findings, and the warnings and notes of earlier ones on hunks that were then accepted. */
function findingsOn(events: LoggedEvent[], verdict: Verdict | undefined, flags: Flags): Finding[] {
  const accepted = new Set<string>();
  for (const event of events) {
    if (event.type !== 'decision' || !event.write) continue;
    for (const { before, after } of event.steps.filter(({ layer }) => layer === 'draft')) {
      for (const { id } of before.hunks) accepted.add(id);
      for (const { id } of after.hunks) accepted.delete(id);
    }
  }
  return [...flags.on(accepted), ...(verdict?.findings ?? [])];
}

function describeFindings(findings: Finding[]): Record<string, string> {
  const groups = {
    Warnings: findings.filter(isWarning),
    Notes: findings.filter(({ isNote }) => isNote),
    Findings: findings.filter((finding) => !finding.isNote && !isWarning(finding)),
  };
  const listed = (some: Finding[]): string => [...new Set(some.map(describeFinding))].map(code).join('; ');
  return Object.fromEntries(
    Object.entries(groups).flatMap(([name, some]) => (some.length > 0 ? [[name, listed(some)]] : [])),
  );
}

function describeCost(charges: Charge[]): string {
  const { costUsd, unpriced, requests, input, output } = charges.reduce(plus, NOTHING_SPENT);
  const known = `$${costUsd.toFixed(4)}`;
  const cost =
    unpriced === 0 ? known : unpriced === requests ? 'unknown' : `${known}, and ${unpriced} unpriced requests`;
  return `${cost} (${requests} requests, ${input} tokens in, ${output} out)`;
}
