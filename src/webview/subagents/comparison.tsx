import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { AttemptRow, ComparisonItem } from '../../protocol/transcript/agents.js';
import { nameOfResult, nameOfState } from '../../protocol/transcript/result-words.js';
import { withVisibleControls } from '../cards/approval.js';
import { Button, Icon, LineCounts, Link } from '../controls.js';
import { dollars, duration } from '../format.js';
import { post } from '../host.js';

/** The attempts at one task, the best first. Each has two rows, so that the table fits a sidebar. */
export function Comparison({ item }: { item: ComparisonItem }): JSX.Element {
  const { id, command, attempts, winner, remark, suggestion } = item;
  const columns = [l10n.t('Check'), l10n.t('Tests'), l10n.t('Diff'), l10n.t('Time'), l10n.t('Cost')];
  const answer = (given: 'applied' | 'dismissed'): void => post({ type: 'answer-suggestion', id, answer: given });
  return (
    <section class="panel comparison" aria-label={l10n.t('Comparison')}>
      <div class="tag">
        <Icon name="law" />
        {command ? <code>{withVisibleControls(command)}</code> : l10n.t('No check')}
      </div>
      <div class="scroller" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map((name) => (
                <th scope="col">{name}</th>
              ))}
            </tr>
          </thead>
          {attempts.map((attempt, index) => (
            <Attempt attempt={attempt} place={index + 1} of={item} />
          ))}
        </table>
      </div>
      {winner === undefined && <NoWinner item={item} />}
      {remark && <p>{l10n.t('Blind review: {0}', remark)}</p>}
      {suggestion && suggestion.status !== 'dismissed' && <p>{l10n.t('Suggestion: {0}', suggestion.text)}</p>}
      {suggestion?.status === 'open' && (
        <div class="buttons">
          <Button onClick={() => answer('applied')}>{l10n.t('Apply the Suggestion')}</Button>
          <Button onClick={() => answer('dismissed')}>{l10n.t('Dismiss')}</Button>
        </div>
      )}
    </section>
  );
}

function NoWinner({ item }: { item: ComparisonItem }): JSX.Element {
  const isOpen = item.taken === undefined && item.attempts.some(({ files }) => files > 0);
  return (
    <p>
      <b>{l10n.t('No winner.')}</b> {whyNoneWon(item)}{' '}
      {isOpen && l10n.t('Nothing was put in the draft, but you can still take an attempt.')}
    </p>
  );
}

function whyNoneWon({ attempts }: ComparisonItem): string {
  if (attempts.some(({ canWin }) => canWin)) return l10n.t('The comparison was stopped.');
  const judged = attempts.filter(({ result }) => result !== undefined);
  const results = judged.filter(({ files }) => files > 0).map(({ result }) => result);
  if (judged.length === 0) return l10n.t('No attempt finished.');
  if (results.length === 0) return l10n.t('No finished attempt changed anything.');
  if (results.every((result) => result === 'not-run')) return l10n.t('The check did not run.');
  if (results.includes('warnings')) return l10n.t('No attempt passes without warnings.');
  return l10n.t("No attempt's changes pass the check.");
}

function Attempt({ attempt, place, of }: { attempt: AttemptRow; place: number; of: ComparisonItem }): JSX.Element {
  const { id, model, outcome, detail, result, check, tests, files, added, removed, ms, costUsd } = attempt;
  const checks = {
    passed: l10n.t('passed'),
    failed: l10n.t('failed'),
    'old-failures': l10n.t('old failures'),
    'not-run': l10n.t('not run'),
    unchecked: '–',
  };
  const statusText = [result && nameOfResult(result), outcome !== 'done' && nameOfState(outcome)]
    .filter(Boolean)
    .join(', ');
  return (
    <tbody class={`result-${result ?? 'none'}`}>
      <tr>
        <th scope="rowgroup" colSpan={5}>
          <div>
            <span class="model">{`${place}. ${model}`}</span>
            {id === of.winner && <span class="mark">{l10n.t('winner')}</span>}
            <span class="level">{statusText}</span>
            <span class="choices">
              {files > 0 && (
                <Link label={l10n.t('Show Diff of Attempt {0}', place)} onClick={() => post({ type: 'show-work', id })}>
                  {l10n.t('Show Diff')}
                </Link>
              )}
              {id === of.taken && <span>{l10n.t('taken')}</span>}
              {(id !== of.taken || of.isTakenInPart) && files > 0 && (
                <Link label={l10n.t('Take Attempt {0}', place)} onClick={() => post({ type: 'take-work', id })}>
                  {id === of.taken ? l10n.t('Take Again') : l10n.t('Take')}
                </Link>
              )}
            </span>
          </div>
          {outcome !== 'done' && detail && <div class="reason">{detail}</div>}
        </th>
      </tr>
      <tr>
        <td>{checks[check ?? 'unchecked']}</td>
        <td>{tests?.run ? `${tests.run - tests.failing}/${tests.run}` : '–'}</td>
        <td>
          <LineCounts added={added} removed={removed} />
        </td>
        <td>{duration(ms)}</td>
        <td>{dollars(costUsd)}</td>
      </tr>
    </tbody>
  );
}
