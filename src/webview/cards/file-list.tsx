import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { FileLine } from '../../protocol/page/status.js';
import { Icon, IconButton, LineCounts } from '../controls.js';
import { shortFolders } from '../../protocol/short-folders.js';

/** More rows than anyone scrolls through would only slow the page. Review reaches every file. */
const MAX_ROWS = 300;
/** What a row needs for its icon, a name of usual length and its counts. */
const ROW_WITHOUT_FOLDER_PX = 150;
const CHARACTER_PX = 6;

interface RowActions {
  onOpen: (file: FileLine) => void;
  onDecide: (choice: 'accept' | 'reject', files: FileLine[]) => void;
}

/** A row for each changed file. A row wraps where it must, so nothing that tells it from another is cut off. */
export function FileList({ files, ...actions }: { files: FileLine[] } & RowActions): JSX.Element {
  const room = Math.floor((usePageWidth() - ROW_WITHOUT_FOLDER_PX) / CHARACTER_PX);
  const shown = files.slice(0, MAX_ROWS);
  const folders = shown.flatMap(({ path, from }) => [folderOf(path), folderOf(from ?? path)]);
  const labels = useMemo(() => shortFolders(folders, room), [folders.join('\0'), room]);
  return (
    <ul>
      {shown.map((file) => (
        <FileRow key={file.path} file={file} labels={labels} {...actions} />
      ))}
      {files.length > MAX_ROWS && <li class="folder">{l10n.t('and {0} more', files.length - MAX_ROWS)}</li>}
    </ul>
  );
}

interface FileRowProps extends RowActions {
  file: FileLine;
  /** The folders' short names. */
  labels: Map<string, string>;
}

function FileRow({ file, labels, onOpen, onDecide }: FileRowProps): JSX.Element {
  const { layer, path, from, kind, added, removed, conflicts, isFlagged, hasNote } = file;
  const isTrial = layer === 'trial';
  const folder = labels.get(folderOf(path));
  const oldFolder = from && folderOf(from) !== folderOf(path) ? labels.get(folderOf(from)) || '.' : undefined;
  return (
    <li class={`file ${kind}`}>
      <button type="button" class="line" title={from ? `${from} → ${path}` : path} onClick={() => onOpen(file)}>
        <Icon name={kind === 'deleted' ? 'diff-removed' : `diff-${kind}`} />
        <span class="path">
          <span class="name">{nameOf(path)}</span>
          {folder && <span class="folder">{folder.split(/(?<=\/)/).flatMap((part) => [part, <wbr />])}</span>}
          {from && <span class="folder">← {[oldFolder, nameOf(from)].filter(Boolean).join('/')}</span>}
          {conflicts > 0 && <span class="conflict">{l10n.t('conflict')}</span>}
          {isFlagged && <span class="conflict">{l10n.t('flagged')}</span>}
          {hasNote && !isFlagged && <span class="noted">{l10n.t('note')}</span>}
        </span>
        <LineCounts added={added} removed={removed} />
      </button>
      <span class="choices">
        <IconButton
          icon="close"
          label={isTrial ? l10n.t('Revert {0}', path) : l10n.t('Reject {0}', path)}
          onClick={() => onDecide('reject', [file])}
        />
        <IconButton
          icon="check"
          label={isTrial ? l10n.t('Keep {0}', path) : l10n.t('Accept {0}', path)}
          onClick={() => onDecide('accept', [file])}
        />
      </span>
    </li>
  );
}

function usePageWidth(): number {
  const [width, setWidth] = useState(window.innerWidth);
  useEffect(() => {
    const measure = (): void => setWidth(window.innerWidth);
    window.addEventListener('resize', measure);
    return () => window.removeEventListener('resize', measure);
  }, []);
  return width;
}

function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
