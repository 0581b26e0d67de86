import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { FindingLine, Status, VerdictCard } from '../../protocol/page/status.js';
import { Button, Icon, Link } from '../controls.js';
import { act, post } from '../host.js';

type Tone = 'passed' | 'failed' | 'warned' | 'neutral' | 'stale';

const ICONS: Record<Tone, string> = {
  passed: 'pass-filled',
  failed: 'error',
  warned: 'warning',
  neutral: 'info',
  stale: 'history',
};
const STATUS_ICONS = { pass: 'check', fail: 'close', skipped: 'dash' };
const COLLAPSED_FINDINGS = 3;

/** The check's result and the findings. The score shows only when the card is expanded. */
export function Verdict({ verdict, hasSteps = true }: { verdict: VerdictCard; hasSteps?: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const { stale, summary, findings } = verdict;
  const tone = toneOf(verdict);
  const shown = isOpen ? findings : findings.slice(0, stale ? 0 : COLLAPSED_FINDINGS);
  return (
    <section class={`verdict ${tone}`} aria-label={l10n.t('Verdict')}>
      <button type="button" class="line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name={ICONS[tone]} />
        <span class="text" role="status">
          <span class="evidence">{summary}</span>
          {stale && <span class="level">{l10n.t('Stale: the files have changed since')}</span>}
        </span>
        <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
      </button>
      <ul class={isOpen ? 'findings' : 'findings brief'}>
        {shown.map((finding) => (
          <Finding finding={finding} />
        ))}
        {!stale && findings.length > shown.length && <li>{l10n.t('and {0} more', findings.length - shown.length)}</li>}
      </ul>
      {isOpen && <p class="grade">{describeLevel(verdict)}</p>}
      {isOpen && <Dimensions verdict={verdict} />}
      {hasSteps && <NextSteps verdict={verdict} isOpen={isOpen} />}
    </section>
  );
}

/** Stands in for the verdict while the runs that it still needs go on. */
export function FirstResult({
  result: { passed, summary },
}: {
  result: NonNullable<Status['firstResult']>;
}): JSX.Element {
  return (
    <section class={passed ? 'verdict first passing' : 'verdict first'} aria-label={l10n.t('Verdict')}>
      <div class="line">
        <Icon name={passed ? ICONS.passed : ICONS.neutral} />
        <span class="text" role="status">
          <span class="evidence">{summary}</span>
          <span class="remark">{l10n.t('Comparing with your own version. You can review meanwhile.')}</span>
        </span>
      </div>
    </section>
  );
}

export function toneOf({ stale, outcome, level, findings }: VerdictCard): Tone {
  if (stale) return 'stale';
  if (outcome === 'failed') return 'failed';
  if (level === 'rejected' || findings.some(({ role }) => role === 'doubt' || role === 'warning')) return 'warned';
  return outcome === 'passed' ? 'passed' : 'neutral';
}

function Finding({ finding: { index, role, message, path, line } }: { finding: FindingLine }): JSX.Element {
  const warning = { icon: 'warning', name: l10n.t('Warning') };
  const note = { icon: 'info', name: l10n.t('Note') };
  const { icon, name } = {
    warning,
    doubt: warning,
    note,
    remark: note,
    failure: { icon: 'close', name: l10n.t('Fails') },
    'old-failure': { icon: 'history', name: l10n.t('Failed before too') },
  }[role];
  return (
    <li class={role}>
      <span role="img" aria-label={name} title={name}>
        <Icon name={icon} />
      </span>
      <span class="finding-text" title={message}>
        {path && (
          <Link title={path} onClick={() => post({ type: 'show-finding', index })}>
            {[path.split('/').at(-1), line].filter(Boolean).join(':')}
          </Link>
        )}{' '}
        {path ? message.replace(`${path} › `, '') : message}
      </span>
    </li>
  );
}

export function Dimensions({
  verdict: { dimensions, confidence },
}: {
  verdict: Pick<VerdictCard, 'dimensions' | 'confidence'>;
}): JSX.Element {
  const names = {
    checks: l10n.t('Checks'),
    structure: l10n.t('Structure'),
    quality: l10n.t('Quality'),
    rivals: l10n.t('Comparison models'),
    feedback: l10n.t('Feedback'),
  };
  const statuses = { pass: l10n.t('passed'), fail: l10n.t('failed'), skipped: l10n.t('skipped') };
  return (
    <ul class="dimensions">
      {dimensions.map(({ name, status, detail, isRequired }) => (
        <li class={status}>
          <span role="img" aria-label={statuses[status]} title={statuses[status]}>
            <Icon name={STATUS_ICONS[status]} />
          </span>
          <span>
            <b>{isRequired ? l10n.t('{0} (required)', names[name]) : names[name]}</b> {detail}
          </span>
        </li>
      ))}
      <li>{l10n.t('Confidence {0}: a score, not a probability.', confidence.toFixed(1))}</li>
    </ul>
  );
}

function NextSteps({ verdict, isOpen }: { verdict: VerdictCard; isOpen: boolean }): JSX.Element {
  const { stale, outcome, need, remedy, isNarrowable } = verdict;
  const remedies = {
    'run-rest': [l10n.t('Run the Rest'), 'complete-check'],
    'build-first': [l10n.t('Build and Check'), 'complete-check'],
    'other-check': [l10n.t('Check with Another Command…'), 'verify-other'],
  } as const;
  const [label, action] = remedy && !stale ? remedies[remedy] : [];
  return (
    <>
      {need && (
        <p role="status">
          {need.needed === 1
            ? l10n.t('1 hunk is needed for the pass.')
            : l10n.t('{0} hunks are needed for the pass.', need.needed)}{' '}
          {!need.isMinimal && l10n.t('The search ran out of runs, so fewer may do.')}
        </p>
      )}
      <div class="buttons">
        {action && (
          <Button primary onClick={() => act(action)}>
            {label}
          </Button>
        )}
        {!stale && (outcome === 'failed' || outcome === 'old-failures') && (
          <Button onClick={() => act('repair')}>{l10n.t('Repair')}</Button>
        )}
        {need && need.spare > 0 && (
          <Button onClick={() => act('reject-spare')}>
            {need.spare === 1
              ? l10n.t('Reject the Hunk Not Needed')
              : l10n.t('Reject {0} Hunks Not Needed', need.spare)}
          </Button>
        )}
        {isNarrowable && !need && (
          <Button onClick={() => act('find-needed')}>{l10n.t('Which Hunks Are Needed?')}</Button>
        )}
        {(isOpen || toneOf(verdict) !== 'passed') && (
          <Button
            primary={stale}
            title={l10n.t('Run the check on your files plus the hunks that are pending')}
            onClick={() => act('verify')}
          >
            {outcome === 'unchecked' ? l10n.t('Verify…') : l10n.t('Check Again')}
          </Button>
        )}
      </div>
    </>
  );
}

function describeLevel({ level, outcome }: VerdictCard): string {
  if (level === 'verified') return l10n.t('Verified: something failed before and passes now.');
  if (level === 'rejected') return l10n.t('The work does not count as it is.');
  return outcome === 'passed'
    ? l10n.t('Unproven: the pass alone does not show that the change works.')
    : l10n.t('Unproven.');
}
