import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { FindingLine, Status, VerdictCard } from '../../protocol/page/status.js';
import { Button, Chevron, Icon, IconButton, Link } from '../controls.js';
import { act, post } from '../host.js';
import { countOfErrors } from './new-errors.js';
import { nextStepOf, stepsOf } from './verdict-steps.js';

type Tone = 'passed' | 'failed' | 'warned' | 'neutral' | 'stale';

const ICONS: Record<Tone, string> = {
  passed: 'pass-filled',
  failed: 'error',
  warned: 'warning',
  neutral: 'info',
  stale: 'history',
};
const STATUS_ICONS = { pass: 'check', fail: 'close', skipped: 'dash' };
const BRIEF_FINDINGS = 3;
/** A command up to this long is never shortened. */
const SHORT_COMMAND = 12;

/**
 * One line with the check's result, the count of its findings and the next step. The rest shows when it is opened.
 * Without steps it stands on a card that asks for a decision, where the first findings show unasked.
 */
export function Verdict({ verdict, hasSteps = true }: { verdict: VerdictCard; hasSteps?: boolean }): JSX.Element {
  const [choice, setChoice] = useState<boolean>();
  const { stale, summary, command, findings, need } = verdict;
  // The user has asked which hunks are needed, and the answer is in the details.
  const isOpen = choice ?? (hasSteps && need !== undefined);
  const tone = toneOf(verdict);
  const shown = isOpen ? findings : findings.slice(0, stale || hasSteps ? 0 : BRIEF_FINDINGS);
  const staleness = stale && l10n.t('Stale: the files have changed since');
  const title = [staleness, summary, ...findings.slice(0, BRIEF_FINDINGS).map(({ message }) => message)];
  return (
    <section class={`verdict ${tone}`} aria-label={l10n.t('Verdict')}>
      <header>
        <button
          type="button"
          class="line"
          aria-expanded={isOpen}
          title={title.filter(Boolean).join('\n')}
          onClick={() => setChoice(!isOpen)}
        >
          <Icon name={ICONS[tone]} />
          <span class="result" role="status">
            {stale && <span class="tally">{l10n.t('Stale')}</span>}
            <Summary summary={summary} command={command} />
            {!stale && <Tally verdict={verdict} />}
          </span>
          <Chevron isOpen={isOpen} />
        </button>
        {hasSteps && <NextStep verdict={verdict} />}
      </header>
      {(isOpen || shown.length > 0) && (
        <div class="details" role="group" aria-label={l10n.t('Details')} tabIndex={0}>
          {staleness && <p>{staleness}</p>}
          <ul class={isOpen ? 'findings' : 'findings brief'}>
            {shown.map((finding) => (
              <Finding finding={finding} />
            ))}
            {findings.length > shown.length && <li>{l10n.t('and {0} more', findings.length - shown.length)}</li>}
          </ul>
          {isOpen && hasSteps && <OtherSteps verdict={verdict} />}
          {isOpen && <p class="grade">{describeLevel(verdict)}</p>}
          {isOpen && <Dimensions verdict={verdict} />}
        </div>
      )}
    </section>
  );
}

interface FirstResultProps {
  result: NonNullable<Status['firstResult']>;
  command: string | undefined;
}

/** Stands in for the verdict while the runs that it still needs go on. */
export function FirstResult({ result: { passed, summary }, command }: FirstResultProps): JSX.Element {
  const remark = l10n.t('Comparing with your own version. You can review meanwhile.');
  return (
    <section class={passed ? 'verdict first passing' : 'verdict first'} aria-label={l10n.t('Verdict')}>
      <div class="line" title={`${summary}\n${remark}`}>
        <Icon name={passed ? ICONS.passed : ICONS.neutral} />
        <span class="result" role="status">
          <Summary summary={summary} command={command} />
          <span class="unseen">{remark}</span>
        </span>
        <Icon name="loading" spin />
      </div>
    </section>
  );
}

/** A long command gives way first, so that what it did stays on the line. */
function Summary({ summary, command = '' }: { summary: string; command: string | undefined }): JSX.Element {
  if (command.length <= SHORT_COMMAND || !summary.startsWith(command)) return <span class="evidence">{summary}</span>;
  return (
    <>
      <span class="evidence command">{command}</span>
      <span class="evidence">{summary.slice(command.length)}</span>
    </>
  );
}

/** The gravest kind of finding, counted. The summary already tells of failures, and of a check that did not run. */
function Tally({ verdict }: { verdict: VerdictCard }): JSX.Element | null {
  const count = (...roles: FindingLine['role'][]): number =>
    verdict.findings.filter(({ role }) => roles.includes(role)).length;
  const warnings = verdict.outcome === 'not-run' ? count('warning') : count('warning', 'doubt');
  const notes = count('note');
  if (warnings > 0)
    return <span class="tally grave">{warnings === 1 ? l10n.t('1 warning') : l10n.t('{0} warnings', warnings)}</span>;
  if (count('error') > 0) return <span class="tally grave">{countOfErrors(count('error'))}</span>;
  if (verdict.outcome === 'passed' && verdict.level === 'rejected')
    return <span class="tally grave">{l10n.t('does not count')}</span>;
  if (notes === 0 || verdict.outcome === 'failed') return null;
  return <span class="tally">{notes === 1 ? l10n.t('1 note') : l10n.t('{0} notes', notes)}</span>;
}

export function toneOf({ stale, outcome, level, findings }: VerdictCard): Tone {
  if (stale) return 'stale';
  if (outcome === 'failed') return 'failed';
  if (level === 'rejected' || findings.some(({ role }) => ['warning', 'error', 'doubt'].includes(role)))
    return 'warned';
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
    error: { icon: 'error', name: l10n.t('New error') },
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

/** The one step that the verdict calls for, if any. */
function NextStep({ verdict }: { verdict: VerdictCard }): JSX.Element | null {
  const step = nextStepOf(verdict);
  if (!step) return null;
  const onClick = (): void => act(step.action);
  return step.icon ? (
    <IconButton icon={step.icon} label={step.label} onClick={onClick} />
  ) : (
    <Button quiet onClick={onClick}>
      {step.label}
    </Button>
  );
}

function OtherSteps({ verdict }: { verdict: VerdictCard }): JSX.Element {
  const { need } = verdict;
  const onLine = nextStepOf(verdict)?.action;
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
        {stepsOf(verdict)
          .filter(({ action }) => action !== onLine)
          .map(({ label, action }) => (
            <Button onClick={() => act(action)}>{label}</Button>
          ))}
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
