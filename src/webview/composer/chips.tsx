import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { UnknownMention } from '../../protocol/page/chips.js';
import type { AttachmentChip } from '../../protocol/transcript/items.js';
import { Icon, IconButton } from '../controls.js';
import { chipNames } from './chip-names.js';

interface ChipsProps<T> {
  list: T[] | undefined;
  unknown?: UnknownMention[] | undefined;
  onShow?: (chip: T, index: number) => void;
  onRemove?: (chip: T) => void;
}

const ICONS = {
  file: 'file',
  'open-file': 'eye',
  folder: 'folder',
  lines: 'selection',
  problems: 'warning',
  diff: 'git-compare',
  image: 'file-media',
};

/** A message's attachments. */
export function Chips<T extends AttachmentChip>(props: ChipsProps<T>): JSX.Element | null {
  const { list = [], unknown = [], onShow, onRemove } = props;
  if (list.length + unknown.length === 0) return null;
  const names = chipNames(list);
  return (
    <ul class="chips" aria-label={l10n.t('Attachments')}>
      {unknown.length > 0 && <Unknown mentions={unknown} />}
      {list.map((chip, index) => (
        <li>
          <button type="button" title={titleOf(chip)} disabled={!onShow} onClick={() => onShow?.(chip, index)}>
            <Icon name={ICONS[chip.kind]} />
            <span>{names[index]?.name}</span>
            {names[index]?.folder && <span class="note">{names[index].folder}</span>}
            {chip.isCut && <strong>{l10n.t('only its start')}</strong>}
          </button>
          {onRemove && (
            <IconButton icon="close" label={l10n.t('Remove {0}', chip.label)} onClick={() => onRemove(chip)} />
          )}
        </li>
      ))}
    </ul>
  );
}

/** They share one chip, since pasted code can have many. */
function Unknown({ mentions }: { mentions: UnknownMention[] }): JSX.Element {
  const reasons = new Set(mentions.map(({ reason }) => reason));
  const details = mentions.map(({ word, reason }) => `${word}: ${reason}`);
  return (
    <li class="unknown">
      <div title={[l10n.t('Sent as plain text, with nothing attached:'), ...details].join('\n')}>
        <Icon name="question" />
        <span>{mentions.map(({ word }) => word).join(' ')}</span>{' '}
        <span class="note">{reasons.size === 1 ? [...reasons] : l10n.t('not attached')}</span>
      </div>
    </li>
  );
}

function titleOf({ kind, label }: AttachmentChip): string {
  return kind === 'open-file' ? l10n.t('The open file, {0}. The model gets only its name.', label) : label;
}
