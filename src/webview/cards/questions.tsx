// What a run waits for the user to say.
import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { FileLine, QuestionCardData } from '../../protocol/page/status.js';
import type { AnswerItem } from '../../protocol/transcript/items.js';
import { Button, Card, Link } from '../controls.js';
import { answer } from '../host.js';
import { Approval } from './approval.js';
import { PlanQuestion } from './plan.js';
import { TrustCard } from './trust.js';

export function QuestionCard({ question, files }: { question: QuestionCardData; files: FileLine[] }): JSX.Element {
  const { id } = question;
  switch (question.kind) {
    case 'plan':
      return <PlanQuestion id={id} plan={question} />;
    case 'ask':
      return (
        <Card icon="question" heading={l10n.t('Tiller asks')}>
          <div class="words">{question.text}</div>
          <div class="options">
            {question.options.map((text) => (
              <Button onClick={() => answer(id, { text })}>{text}</Button>
            ))}
            <Link onClick={() => answer(id, 'no')}>{l10n.t('Let Tiller Decide')}</Link>
          </div>
        </Card>
      );
    case 'wait':
      return (
        <Card icon="watch" heading={l10n.t('The check has run for {0} s', question.seconds)}>
          <pre>{question.command}</pre>
          <p>{l10n.t('Unless you keep waiting, it is ended shortly and counts as failed.')}</p>
          <div class="buttons">
            <Button
              primary
              title={l10n.t('Give this command twice the time from now on')}
              onClick={() => answer(id, 'once')}
            >
              {l10n.t('Keep Waiting')}
            </Button>
            <Button onClick={() => answer(id, 'no')}>{l10n.t('End It')}</Button>
          </div>
        </Card>
      );
    case 'trust':
      return <TrustCard id={id} question={question} />;
    default:
      return <Approval id={id} question={question} files={files} />;
  }
}

export function Answered({ item }: { item: AnswerItem }): JSX.Element {
  return (
    <div class="settled">
      <div class="words">{item.question}</div>
      <div class="words answer">{item.answer || l10n.t('Left to Tiller')}</div>
    </div>
  );
}
