import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { Button, Icon } from './controls.js';
import { act } from './host.js';

export function Welcome({ canStart }: { canStart: boolean }): JSX.Element {
  return (
    <div class="welcome">
      <h1>Tiller</h1>
      <p>{l10n.t('Tiller works in a draft. Your files change only when you accept.')}</p>
      <ul>
        <li>
          <Icon name="comment" /> {l10n.t('Describe a task, and steer while it runs.')}
        </li>
        <li>
          <Icon name="target" /> {l10n.t('Or set a goal that a command decides.')}
        </li>
        <li>
          <Icon name="diff" /> {l10n.t('Accept the result hunk by hunk.')}
        </li>
      </ul>
      {canStart && <Button onClick={() => act('run-goal')}>{l10n.t('Run Goal…')}</Button>}
    </div>
  );
}
