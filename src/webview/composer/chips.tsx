import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { AttachmentChip } from '../../protocol/transcript/items.js';
import { Icon, IconButton } from '../controls.js';

interface ChipsProps<T> {
  list: T[] | undefined;
  onShow?: (chip: T, index: number) => void;
  onRemove?: (chip: T) => void;
}

const ICONS = {
  file: 'file',
  folder: 'folder',
  lines: 'selection',
  problems: 'warning',
  diff: 'git-compare',
  image: 'file-media',
};

/** A message's attachments. */
export function Chips<T extends AttachmentChip>({ list, onShow, onRemove }: ChipsProps<T>): JSX.Element | null {
  if (!list?.length) return null;
  return (
    <ul class="chips" aria-label={l10n.t('Attachments')}>
      {list.map((chip, index) => (
        <li>
          <button type="button" title={chip.label} disabled={!onShow} onClick={() => onShow?.(chip, index)}>
            <Icon name={ICONS[chip.kind]} />
            <span>{chip.label.replace(/^.*\/(?=.)/, '')}</span>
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
