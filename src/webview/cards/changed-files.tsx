import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { ChangeLayer } from '../../protocol/events/changes.js';
import type { FileLine } from '../../protocol/page/status.js';
import { Button, Icon, IconButton, LineCounts } from '../controls.js';
import { act, post } from '../host.js';

/** More rows than anyone scrolls through would only slow the page. Review reaches every file. */
const MAX_ROWS = 300;

/** The files of one layer: pending in the draft, or applied temporarily to the workspace. */
export function ChangedFiles({ layer, all }: { layer: ChangeLayer; all: FileLine[] }): JSX.Element | null {
  const [isOpen, setOpen] = useState(true);
  const files = all.filter((file) => file.layer === layer);
  const [first] = files;
  if (!first) return null;

  const isTrial = layer === 'trial';
  const sum = (count: 'added' | 'removed'): number => files.reduce((total, file) => total + file[count], 0);
  return (
    <section
      class={`changes ${layer}`}
      aria-label={isTrial ? l10n.t('Files applied temporarily') : l10n.t('Changed files')}
    >
      <header>
        <button type="button" class="line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
          <span class="name">{headingFor(layer, files.length)}</span>
          <LineCounts added={sum('added')} removed={sum('removed')} />
        </button>
        {!isTrial && (
          <IconButton icon="export" label={l10n.t('Export Changes as a Patch')} onClick={() => act('export-patch')} />
        )}
        <IconButton icon="diff-multiple" label={l10n.t('Review All Files')} onClick={() => act('review-all')} />
      </header>
      {isOpen && (
        <ul>
          {files.slice(0, MAX_ROWS).map((file) => (
            <FileRow key={file.path} file={file} />
          ))}
          {files.length > MAX_ROWS && <li class="folder">{l10n.t('and {0} more', files.length - MAX_ROWS)}</li>}
        </ul>
      )}
      <div class="buttons">
        <Button primary onClick={() => open(first)}>
          {l10n.t('Review')}
        </Button>
        <Button onClick={() => decide(layer, 'accept', files)}>
          {isTrial ? l10n.t('Keep All') : l10n.t('Accept All')}
        </Button>
        <Button onClick={() => decide(layer, 'reject', files)}>
          {isTrial ? l10n.t('Revert All') : l10n.t('Reject All')}
        </Button>
        {!isTrial && (
          <Button
            title={l10n.t('Put these changes in your files, and keep them listed to keep or revert')}
            onClick={() => decide(layer, 'try', files)}
          >
            {l10n.t('Try It')}
          </Button>
        )}
      </div>
    </section>
  );
}

function FileRow({ file }: { file: FileLine }): JSX.Element {
  const { layer, path, from, kind, added, removed, conflicts, isFlagged, hasNote } = file;
  const slash = path.lastIndexOf('/');
  const isTrial = layer === 'trial';
  return (
    <li class={`file ${kind}`}>
      <button type="button" class="line" title={from ? `${from} → ${path}` : path} onClick={() => open(file)}>
        <Icon name={kind === 'deleted' ? 'diff-removed' : `diff-${kind}`} />
        <span class="name">{path.slice(slash + 1)}</span>
        <span class="folder">{from ? `← ${from}` : path.slice(0, Math.max(0, slash))}</span>
        {conflicts > 0 && <span class="conflict">{l10n.t('conflict')}</span>}
        {isFlagged && <span class="conflict">{l10n.t('flagged')}</span>}
        {hasNote && !isFlagged && <span class="noted">{l10n.t('note')}</span>}
        <LineCounts added={added} removed={removed} />
      </button>
      <IconButton
        icon="check"
        label={isTrial ? l10n.t('Keep {0}', path) : l10n.t('Accept {0}', path)}
        onClick={() => decide(layer, 'accept', [file])}
      />
      <IconButton
        icon={isTrial ? 'discard' : 'close'}
        label={isTrial ? l10n.t('Revert {0}', path) : l10n.t('Reject {0}', path)}
        onClick={() => decide(layer, 'reject', [file])}
      />
    </li>
  );
}

function headingFor(layer: ChangeLayer, count: number): string {
  if (layer === 'trial') return count === 1 ? l10n.t('Trying 1 file') : l10n.t('Trying {0} files', count);
  return count === 1 ? l10n.t('1 file changed') : l10n.t('{0} files changed', count);
}

function open({ layer, path }: FileLine): void {
  post({ type: 'open', layer, path });
}

function decide(layer: ChangeLayer, choice: 'accept' | 'reject' | 'try', files: FileLine[]): void {
  post({ type: 'decide', layer, choice, hunks: files.flatMap(({ hunks }) => hunks) });
}
