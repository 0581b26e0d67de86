import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { ChangeLayer } from '../../protocol/events/changes.js';
import type { FileLine, Status } from '../../protocol/page/status.js';
import { Button, Chevron, Icon, IconButton, LineCounts } from '../controls.js';
import { act, post } from '../host.js';
import { FileList } from './file-list.js';

/** The changes' line for each layer that has files. Undo is on the last, or on a line of its own if there is none. */
export function Changes({ status: { files, undoable, canCommit, canPreview } }: { status: Status }): JSX.Element {
  const tried = files.filter(({ layer }) => layer === 'trial');
  const pending = files.filter(({ layer }) => layer === 'draft');
  return (
    <>
      {tried.length > 0 && (
        <ChangedFiles layer="trial" files={tried} undoable={pending.length > 0 ? undefined : undoable} />
      )}
      {pending.length > 0 && <ChangedFiles layer="draft" files={pending} undoable={undoable} canPreview={canPreview} />}
      {files.length === 0 && undoable && <LastDecision decision={undoable} canCommit={canCommit} />}
    </>
  );
}

interface ChangedFilesProps {
  layer: ChangeLayer;
  files: FileLine[];
  undoable: string | undefined;
  canPreview?: boolean;
}

/** The files of one layer: pending in the draft, or applied temporarily to the workspace. */
function ChangedFiles({ layer, files, undoable, canPreview }: ChangedFilesProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const isTrial = layer === 'trial';
  const heading = headingFor(layer, files.length);
  const trouble = troubleIn(files);
  const sum = (count: 'added' | 'removed'): number => files.reduce((total, file) => total + file[count], 0);
  const decide = (choice: 'accept' | 'reject' | 'try', chosen = files): void =>
    post({ type: 'decide', layer, choice, hunks: chosen.flatMap(({ hunks }) => hunks) });
  const open = ({ path }: FileLine): void => post({ type: 'open', layer, path });
  const review = (): void => (files.length === 1 && files[0] ? open(files[0]) : act('review-all'));
  return (
    <section
      class={`changes ${layer}`}
      aria-label={isTrial ? l10n.t('Files applied temporarily') : l10n.t('Changed files')}
    >
      <header>
        <button
          type="button"
          class="line"
          aria-expanded={isOpen}
          title={[heading, trouble].filter(Boolean).join(' · ')}
          onClick={() => setOpen(!isOpen)}
        >
          <Chevron isOpen={isOpen} />
          <span class="what-fits">
            {trouble && (
              <span class="trouble">
                <Icon name="warning" /> {trouble}
              </span>
            )}
            <span class="name">{heading}</span>
            <LineCounts added={sum('added')} removed={sum('removed')} />
          </span>
        </button>
        {undoable && (
          <IconButton
            icon="discard"
            label={l10n.t('Undo')}
            title={l10n.t('Undo: {0}', undoable)}
            onClick={() => act('undo')}
          />
        )}
        {canPreview && (
          <IconButton
            icon="open-preview"
            label={l10n.t('Preview')}
            title={l10n.t("See the draft's app running, beside the diff")}
            onClick={() => act('preview')}
          />
        )}
        <Button quiet onClick={review}>
          {l10n.t('Review')}
        </Button>
        <IconButton
          icon="close"
          label={isTrial ? l10n.t('Revert All') : l10n.t('Reject All')}
          onClick={() => decide('reject')}
        />
        <Button primary label={isTrial ? l10n.t('Keep All') : l10n.t('Accept All')} onClick={() => decide('accept')}>
          {isTrial ? l10n.t('Keep') : l10n.t('Accept')}
        </Button>
      </header>
      <span class="unseen" role="status">
        {undoable}
      </span>
      {isOpen && <FileList files={files} onOpen={open} onDecide={decide} />}
      {isOpen && !isTrial && (
        <div class="buttons">
          <Button
            title={l10n.t('Put these changes in your files, and keep them listed to keep or revert')}
            onClick={() => decide('try')}
          >
            {l10n.t('Try It')}
          </Button>
          <Button onClick={() => act('export-patch')}>{l10n.t('Export Changes as a Patch')}</Button>
        </div>
      )}
    </section>
  );
}

function LastDecision({ decision, canCommit }: { decision: string; canCommit: boolean }): JSX.Element {
  return (
    <div class="bar undo">
      <span class="name" role="status" title={decision}>
        {decision}
      </span>
      <Button quiet onClick={() => act('undo')}>
        <Icon name="discard" />
        {l10n.t('Undo')}
      </Button>
      {canCommit && (
        <Button quiet onClick={() => act('commit')}>
          {l10n.t('Commit…')}
        </Button>
      )}
    </div>
  );
}

function headingFor(layer: ChangeLayer, count: number): string {
  if (layer === 'trial') return count === 1 ? l10n.t('Trying 1 file') : l10n.t('Trying {0} files', count);
  return count === 1 ? l10n.t('1 file changed') : l10n.t('{0} files changed', count);
}

/** What the user should know before Accept, even with the list closed. */
function troubleIn(files: FileLine[]): string | undefined {
  const conflicts = files.reduce((total, file) => total + file.conflicts, 0);
  if (conflicts > 0) return conflicts === 1 ? l10n.t('1 conflict') : l10n.t('{0} conflicts', conflicts);
  const flagged = files.filter(({ isFlagged }) => isFlagged).length;
  return flagged > 0 ? l10n.t('{0} flagged', flagged) : undefined;
}
