import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { Arm, Estimate, Experiment } from '../../protocol/events/learning.js';
import { Icon } from '../controls.js';
import { dollars, percent } from '../format.js';

const ICONS = { helpful: 'pass-filled', harmful: 'error', inconclusive: 'question', 'too-few': 'question' };

/** The two sides of an A/B test. No figure is shown without its uncertainty. */
export function ExperimentResult({ experiment }: { experiment: Experiment }): JSX.Element {
  const { outcome, uncounted } = experiment;
  const row = (name: string, cell: (arm: Arm) => JSX.Element): JSX.Element => (
    <tr>
      <th scope="row">{name}</th>
      <td>{cell(experiment.without)}</td>
      <td>{cell(experiment.with)}</td>
    </tr>
  );
  return (
    <div class={`experiment ${outcome}`}>
      <div class="outcome">
        <Icon name={ICONS[outcome]} />
        {describe(experiment)}
      </div>
      <Interval name={l10n.t('Without')} arm={experiment.without} />
      <Interval name={l10n.t('With')} arm={experiment.with} />
      <table>
        <thead>
          <tr>
            <td />
            <th scope="col">{l10n.t('Without')}</th>
            <th scope="col">{l10n.t('With')}</th>
          </tr>
        </thead>
        <tbody>
          {row(l10n.t('Passes'), (arm) => (
            <Passes arm={arm} />
          ))}
          {row(l10n.t('Attempts'), ({ attempts }) => (
            <Figure estimate={attempts} format={(value) => value.toFixed(1)} />
          ))}
          {row(l10n.t('Cost'), ({ costUsd }) => (
            <Figure estimate={costUsd} format={dollars} />
          ))}
        </tbody>
      </table>
      <div class="range">
        {l10n.t('Ranges are 95% confidence intervals.')}{' '}
        {uncounted > 0 && l10n.t('Replays that did not count: {0}.', uncounted)}
      </div>
    </div>
  );
}

/** One side's pass rate on an axis from 0 to 100%. The sides lie one above the other, to be compared at a glance. */
function Interval({ name, arm: { runs, passRate } }: { name: string; arm: Arm }): JSX.Element | null {
  const { value, low, high } = passRate;
  return runs === 0 ? null : (
    <div class="interval" aria-hidden="true">
      <span>{name}</span>
      <svg>
        <rect class="track" width="100%" y="3" height="2" />
        <rect class="spread" x={percent(low)} width={percent(high - low)} y="1" height="6" rx="2" />
        <circle cx={percent(value)} cy="4" r="4" />
      </svg>
      <span>{percent(value)}</span>
    </div>
  );
}

function Passes({ arm: { runs, passed, passRate } }: { arm: Arm }): JSX.Element {
  if (runs === 0) return <>–</>;
  return (
    <>
      {`${passed}/${runs}`} <span class="range">{`(${percent(passRate.low)}–${percent(passRate.high)})`}</span>
    </>
  );
}

interface FigureProps {
  estimate: Estimate | undefined;
  format: (value: number) => string;
}

function Figure({ estimate, format }: FigureProps): JSX.Element {
  if (!estimate) return <>–</>;
  return (
    <>
      {format(estimate.value)}{' '}
      <span class="range">{`(${format(Math.max(0, estimate.low))}–${format(estimate.high)})`}</span>
    </>
  );
}

function describe({ outcome, measure }: Experiment): string {
  switch (outcome) {
    case 'helpful':
      return measure === 'attempts' ? l10n.t('Helpful: fewer attempts') : l10n.t('Helpful: more passes');
    case 'harmful':
      return measure === 'attempts' ? l10n.t('Harmful: more attempts') : l10n.t('Harmful: fewer passes');
    case 'inconclusive':
      return l10n.t('Inconclusive: no clear difference');
    case 'too-few':
      return l10n.t('Too few runs to tell');
  }
}
