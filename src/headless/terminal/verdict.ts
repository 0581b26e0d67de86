import { describeFinding } from '../../goal/evidence.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import { isWarning, type Verdict } from '../../verify/verdict.js';

/** The text of the editor's verdict card: the summary, and then the findings. */
export function verdictLines({ summary, findings }: Pick<Verdict, 'summary' | 'findings'>): string[] {
  return [summary, ...findingLines(findings)];
}

export function findingLines(findings: Finding[]): string[] {
  return findings.map((finding) => `  ${labelOf(finding)}${describeFinding(finding)}`);
}

function labelOf(finding: Finding): string {
  if (finding.isNote) return 'Note: ';
  if (isWarning(finding)) return 'Warning: ';
  if (finding.kind === 'new-error') return 'New error: ';
  if (finding.kind === 'old-failure') return 'Failed before too: ';
  return finding.kind === 'failing-test' ? 'Fails: ' : '';
}
