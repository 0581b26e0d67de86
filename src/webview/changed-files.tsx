import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Button, Icon, IconButton, LineCounts } from './controls.js';
import { act, post } from './host.js';
import type { FileLine } from './protocol.js';

export function ChangedFiles({ files }: { files: FileLine[] }): JSX.Element {
  const [isOpen, setOpen] = useState(true);
  const sum = (count: 'added' | 'removed'): number => files.reduce((total, file) => total + file[count], 0);
  return (
    <section class="changes" aria-label={l10n.t('Changed files')}>
      <header>
        <button type="button" class="line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
          <span class="name">
            {files.length === 1 ? l10n.t('1 file changed') : l10n.t('{0} files changed', files.length)}
          </span>
          <LineCounts added={sum('added')} removed={sum('removed')} />
        </button>
        <IconButton icon="diff-multiple" label={l10n.t('Review All Files')} onClick={() => act('review-all')} />
      </header>
      {isOpen && (
        <ul>
          {files.map((file) => (
            <FileRow key={file.path} file={file} />
          ))}
        </ul>
      )}
      <div class="buttons">
        <Button primary onClick={() => act('review')}>
          {l10n.t('Review')}
        </Button>
        <Button onClick={() => decide('accept', files)}>{l10n.t('Accept All')}</Button>
        <Button onClick={() => decide('reject', files)}>{l10n.t('Reject All')}</Button>
      </div>
    </section>
  );
}

function FileRow({ file }: { file: FileLine }): JSX.Element {
  const { path, kind, added, removed, conflicts } = file;
  const slash = path.lastIndexOf('/');
  return (
    <li class={`file ${kind}`}>
      <button type="button" class="line" title={path} onClick={() => post({ type: 'open', path })}>
        <Icon name={kind === 'deleted' ? 'diff-removed' : `diff-${kind}`} />
        <span class="name">{path.slice(slash + 1)}</span>
        <span class="folder">{path.slice(0, Math.max(0, slash))}</span>
        {conflicts > 0 && <span class="conflict">{l10n.t('conflict')}</span>}
        <LineCounts added={added} removed={removed} />
      </button>
      <IconButton icon="check" label={l10n.t('Accept {0}', path)} onClick={() => decide('accept', [file])} />
      <IconButton icon="close" label={l10n.t('Reject {0}', path)} onClick={() => decide('reject', [file])} />
    </li>
  );
}

function decide(decision: 'accept' | 'reject', files: FileLine[]): void {
  post({ type: 'decide', decision, hunks: files.flatMap(({ hunks }) => hunks) });
}
