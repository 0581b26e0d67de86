import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Completion } from '../../protocol/page/messages.js';
import { IconButton, Link } from '../controls.js';
import { act, lookUp } from '../host.js';

type Row = [typed: string, meaning: string];

/** What `/help` shows above the input box. It needs no model, and is no part of the chat. */
export function Help({ onClose }: { onClose: () => void }): JSX.Element {
  const [commands, setCommands] = useState<Completion[]>([]);
  useEffect(() => void lookUp('commands', '').then((found = []) => setCommands(found)), []);
  const mentions: Row[] = [
    ['@a.js, @src/', l10n.t('A file, or the list of a folder')],
    ['@a.js:3-9', l10n.t('Some lines of a file')],
    ['@selection', l10n.t('The selected text')],
    ['@problems', l10n.t("The editor's errors and warnings")],
    ['@diff', l10n.t('Your uncommitted changes')],
    ['@draft', l10n.t("Tiller's pending changes")],
  ];
  const keys: Row[] = [
    ['Enter', l10n.t('Send, or steer a run')],
    ['Alt+Enter', l10n.t('Queue a follow-up')],
    ['Shift+Enter', l10n.t('Start a new line')],
    ['↑', l10n.t('Recall a message')],
    ['Alt+Y, Alt+N', l10n.t('Accept or reject a hunk, or with Shift its file')],
    ['Alt+M', l10n.t('Comment on a hunk')],
    ['Alt+U', l10n.t('Undo a decision')],
  ];
  return (
    <section
      class="help"
      aria-label={l10n.t('Help')}
      tabIndex={0}
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
    >
      <IconButton icon="close" label={l10n.t('Close Help')} onClick={onClose} />
      <Rows heading={l10n.t('Commands')} rows={commands.map(({ label, detail }) => [label, detail])} />
      <Rows heading={l10n.t('Attachments')} rows={mentions} />
      <Rows heading={l10n.t('Keys')} rows={keys} />
      <Link onClick={() => act('walkthrough')}>{l10n.t('Take the Tour')}</Link>
    </section>
  );
}

function Rows({ heading, rows }: { heading: string; rows: Row[] }): JSX.Element {
  return (
    <>
      <h2>{heading}</h2>
      <dl>
        {rows.map(([typed, meaning]) => (
          <>
            <dt>{typed}</dt>
            <dd>{meaning}</dd>
          </>
        ))}
      </dl>
    </>
  );
}
