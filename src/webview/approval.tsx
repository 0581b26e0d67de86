import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { Button, Icon } from './controls.js';
import { post } from './host.js';
import type { Answer, FileLine, ToolItem } from './protocol.js';

/** A command that waits for the user: in the draft, or as a handoff in the real workspace. */
export function Approval({ item, index, files }: { item: ToolItem; index: number; files: FileLine[] }): JSX.Element {
  const answer = (given: Answer, acceptFirst?: string[]): void =>
    post({ type: 'answer', item: index, answer: given, acceptFirst });
  const command = <pre>{withVisibleControls(item.subject)}</pre>;
  if (item.name !== 'handoff') {
    return (
      <div class="approval" role="alert">
        <div class="heading">
          <Icon name="terminal" /> {l10n.t('Run this command in the draft?')}
        </div>
        {command}
        <div class="buttons">
          <Button primary onClick={() => answer('once')}>
            {l10n.t('Allow')}
          </Button>
          <Button
            title={l10n.t('Allow exactly this command in this folder from now on')}
            onClick={() => answer('always')}
          >
            {l10n.t('Always Allow')}
          </Button>
          <Button onClick={() => answer('no')}>{l10n.t('Deny')}</Button>
        </div>
      </div>
    );
  }

  const pending = files.filter(({ layer }) => layer === 'draft').flatMap(({ hunks }) => hunks);
  return (
    <div class="approval handoff" role="alert">
      <div class="heading">
        <Icon name="warning" /> {l10n.t('Run this in your real workspace?')}
      </div>
      {command}
      <p>
        {l10n.t('Reject and Undo do not take back what it does.')}{' '}
        {pending.length > 0 && l10n.t('It sees the pending changes only if you accept them first.')}
      </p>
      <div class="buttons">
        {pending.length > 0 && (
          <Button primary onClick={() => answer('once', pending)}>
            {l10n.t('Accept All and Run')}
          </Button>
        )}
        <Button primary={pending.length === 0} onClick={() => answer('once')}>
          {l10n.t('Run')}
        </Button>
        <Button onClick={() => answer('no')}>{l10n.t('Skip')}</Button>
      </div>
    </div>
  );
}

/** Characters that are invisible, or that reorder text, could make a command look like another. */
function withVisibleControls(command: string): string {
  return command.replace(
    /[^\P{Cc}\n\t]|\p{Cf}/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16) ?? ''}}`,
  );
}
