// Finds out what a result depends on, with at most two more runs: with the user's tests, and with the new tests.
import * as l10n from '@vscode/l10n';
import type { Snapshot } from '../../draft/changes/snapshot.js';
import type { Instructions } from '../../draft/work/task-work.js';
import type { CheckScope, Finding } from '../../protocol/events/verdicts.js';
import type { CheckRun } from '../check/check-history.js';
import type { Check } from '../check/check.js';
import { filesRunByName } from '../check/parse-check.js';
import { failedStatically } from '../check/stages.js';
import { startErrorOf } from '../check/start-error.js';
import { hardCodedAnswers } from '../hard-coded/find.js';
import { idsOf } from '../hunk-text.js';
import { allowsTestChange, asksToChangeTests, asksToKeepBehaviour } from '../outcome/task-words.js';
import { countRun } from '../reports/report.js';
import { movesWithRename, onlyChangesLayout } from './hunk-kinds.js';
import { lossBetween } from './lost-tests.js';
import type { SidedHunk } from './sides.js';
import { findingsOnTests, fixedTestsIn, warningsOnFailure, type AuditRuns } from './test-changes.js';

export interface Audit {
  findings: Finding[];
  /** What failed before and passes now: the user's own check, or tests that the draft adds. */
  proof: 'check' | 'new-tests' | undefined;
  /** How many tests no longer run. */
  lost: number;
}

export interface AuditInput {
  work: Snapshot;
  hunks: SidedHunk[];
  instructions: Instructions;
  baseline: CheckRun;
  draft: CheckRun;
}

/** For a check that passes, or that fails only as it did before. */
export async function audit(check: Check, input: AuditInput): Promise<Audit> {
  const runs = await auditRunsOf(check, input, true);
  const { source, others, baseline, originals, draft } = runs;
  if (startErrorOf(originals, check.parsedCheck) && startErrorOf(baseline, check.parsedCheck)) {
    const message = l10n.t('The draft brings this check with it, so there is nothing of yours to compare with.');
    return { findings: [{ kind: 'new-check', message }], proof: undefined, lost: 0 };
  }

  const findings = [...findingsOnTests(runs), ...(await answersIn(check, input))];
  const lost = lossBetween(baseline.report, draft.report)?.count ?? 0;
  if (!draft.passed || findings.some(({ isNote }) => !isNote)) return { findings, proof: undefined, lost };
  if (!baseline.passed && (originals.passed || (source.length > 0 && countRun(baseline.report) > 0)))
    return { findings, proof: 'check', lost };
  // Tests that follow a rename fail on the old code too, and that proves nothing.
  const hasNewTests = findings.length === 0 && source.length > 0 && countRun(draft.report) > countRun(originals.report);
  const onOldCode = hasNewTests ? await runWith(others, 'new-tests', check, input) : undefined;
  return { findings, proof: onOldCode?.passed === false ? 'new-tests' : undefined, lost };
}

/** For a check that fails. The user's own tests are run only if one of them seems to be fixed. */
export async function auditFailure(check: Check, input: AuditInput): Promise<Finding[]> {
  const runs = await auditRunsOf(check, input, fixedTestsIn(input).length > 0 && countRun(input.draft.report) > 0);
  return [...warningsOnFailure(runs), ...(countRun(input.draft.report) > 0 ? await answersIn(check, input) : [])];
}

async function auditRunsOf(check: Check, input: AuditInput, runsOriginals: boolean): Promise<AuditRuns> {
  const { work, hunks, instructions, baseline, draft } = input;
  const { impasse } = instructions;
  const isStatic = (run: CheckRun): boolean => failedStatically(check.command, check.parsedCheck, run);
  const wasStatic = isStatic(baseline);
  // A test that is only formatted is still the user's own, and lets the run get past the formatter to the tests.
  const isFormatted = (hunk: SidedHunk): boolean => wasStatic && hunk.side === 'test' && onlyChangesLayout(hunk);
  const source = hunks.filter(({ side }) => side === 'source');
  const others = hunks.filter((hunk) => hunk.side !== 'source' && !isFormatted(hunk));
  const kept = hunks.filter((hunk) => !others.includes(hunk));
  const originals = runsOriginals && others.length > 0 ? await runWith(kept, 'originals', check, input) : draft;
  return {
    command: check.command,
    failsStatically: wasStatic && isStatic(originals),
    changes: work.changes,
    source,
    others,
    moves: movesWithRename({ changes: work.changes, source, others }, filesRunByName(check.parsedCheck, check.root)),
    baseline,
    originals,
    draft,
    asksToChangeTests: asksToChangeTests(instructions.words) || (impasse !== undefined && allowsTestChange(impasse)),
    keepsBehaviour: asksToKeepBehaviour(instructions.words),
  };
}

function runWith(hunks: SidedHunk[], scope: CheckScope, check: Check, { work }: AuditInput): Promise<CheckRun> {
  return check.runUnlessCached(work.only(idsOf(hunks)), scope);
}

async function answersIn({ root, signal }: Check, input: AuditInput): Promise<Finding[]> {
  const productHunks = new Set(idsOf(input.hunks.filter(({ side }) => side === 'source')));
  if (productHunks.size === 0) return [];
  const { work: snapshot, instructions } = input;
  const task = instructions.words;
  return hardCodedAnswers({ snapshot, productHunks, root, task, fixedTests: fixedTestsIn(input), signal });
}
