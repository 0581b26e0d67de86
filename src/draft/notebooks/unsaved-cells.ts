import { withLineFeeds } from '../../text/line-ends.js';
import { alignLines } from '../changes/diff/align-lines.js';
import { editsBetween } from '../changes/diff/line-diff.js';
import { splitLines } from '../changes/lines.js';
import type { FileVersion } from '../changes/version.js';
import { parseNotebook, withCells } from './notebook.js';

/** A cell as an editor has it. */
export interface OpenCell {
  type: 'code' | 'markdown';
  source: string;
  id?: string | undefined;
}

/** A saved notebook with the sources that an editor has now. Outputs, and cells that are the same, keep their bytes. */
export function withUnsavedCells(saved: FileVersion, open: OpenCell[]): FileVersion {
  const notebook = parseNotebook(saved);
  if (!notebook) return saved;
  const { cells, spacing } = notebook;
  const keyOf = (isMarkdown: boolean, source: string): string => `${isMarkdown} ${withLineFeeds(source)}`;
  const savedKeys = cells.map(({ value }) => keyOf(value.cell_type === 'markdown', value.source));
  const openKeys = open.map(({ type, source }) => keyOf(type === 'markdown', source));
  const byKey = new Map(open.map((cell, index) => [openKeys[index], cell]));

  // Cells lie two levels deep, so their indentation is twice that of a level.
  const lineStart = /\r?\n[ \t]*$/.exec(spacing?.before ?? '')?.[0] ?? '';
  const indent = lineStart.replace(/\r?\n/, '');
  const spell = (cell: object): string =>
    Buffer.from(JSON.stringify(cell, undefined, indent.slice(indent.length / 2)).replaceAll('\n', lineStart)).toString(
      'latin1',
    );

  const edits = editsBetween(savedKeys, openKeys).map((edit) => {
    const rows = alignLines(savedKeys.slice(edit.start, edit.end), edit.lines);
    const lines = rows.flatMap(({ base, draft }) => {
      const now = draft.end > draft.start ? byKey.get(edit.lines[draft.start]) : undefined;
      if (!now) return [];
      const was = base.end > base.start ? cells[edit.start + base.start] : undefined;
      const source = splitLines(withLineFeeds(now.source));
      return spell(was?.value.cell_type === now.type ? { ...inFileOrder(was.raw), source } : newCell(now, source));
    });
    return { ...edit, lines };
  });
  return edits.length > 0 ? { ...saved, bytes: withCells(notebook, edits) } : saved;
}

function inFileOrder(raw: string): object {
  return JSON.parse(Buffer.from(raw, 'latin1').toString()) as object;
}

/** With its fields in the order in which Jupyter writes them. */
function newCell({ type, id }: OpenCell, source: string[]): object {
  return type === 'code'
    ? { cell_type: type, execution_count: null, id, metadata: {}, outputs: [], source }
    : { cell_type: type, id, metadata: {}, source };
}
