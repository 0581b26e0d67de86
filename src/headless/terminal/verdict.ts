import { describeFinding } from '../../goal/evidence.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import { isWarning, type Verdict } from '../../verify/verdict.js';

/** What the editor's card says: what the check did, and then what there is to look at. */
export function verdictLines({ summary, findings }: Pick<Verdict, 'summary' | 'findings'>): string[] {
  return [summary, ...findingLines(findings)];
}

export function findingLines(findings: Finding[]): string[] {
  return findings.map((finding) => `  ${labelOf(finding)}${describeFinding(finding)}`);
}

function labelOf(finding: Finding): string {
  if (finding.isNote) return 'Note: ';
  if (isWarning(finding)) return 'Warning: ';
  if (finding.kind === 'old-failure') return 'Failed before too: ';
  return finding.kind === 'failing-test' ? 'Fails: ' : '';
}
