import * as z from 'zod';
import { messageOf, Refusal } from '../../base/errors.js';
import type { OpenFile } from '../../draft/files/draft-files.js';
import { withLineFeeds } from '../../draft/files/text-file.js';
import type { ToolOutput } from '../tool.js';
import { findPlaceholder } from './placeholder.js';

const MAX_PLACES_NAMED = 10;

const notebook = z.object({
  nbformat: z.int(),
  cells: z.array(z.object({ cell_type: z.string(), source: z.union([z.string(), z.array(z.string())]) })),
});

/** Stages a file's new text, unless that would plainly damage it, and describes the change. */
export async function saveText(file: OpenFile, text: string): Promise<ToolOutput> {
  const newText = withLineFeeds(text);
  const placeholder = findPlaceholder(file.text, newText);
  if (placeholder) {
    throw new Refusal(
      `"${placeholder}" would take the place of real lines of ${file.path}. Write them out, or use edit for the parts that change.`,
    );
  }
  const error = file.path.endsWith('.ipynb') && notebookError(newText);
  // A notebook that is broken already, say by a merge, may take several edits to mend.
  if (error && !(file.exists && notebookError(file.text))) {
    throw new Refusal(`${file.path} would no longer be a valid notebook. Its source lines are JSON strings. ${error}`);
  }

  const { starts, ...diff } = await file.save(text);
  const places = starts.slice(0, MAX_PLACES_NAMED).join(', ') + (starts.length > MAX_PLACES_NAMED ? ' and more' : '');
  let content = `Changed ${file.path} at line ${places}: +${diff.added} -${diff.removed} lines.`;
  if (!file.exists) content = `Created ${file.path} with ${diff.added} line${diff.added === 1 ? '' : 's'}.`;
  else if (starts.length === 0)
    content = `${file.path} already holds this text, so do not write it again. If the task is done, answer the user.`;
  return { content, display: { kind: 'diff', ...diff } };
}

function notebookError(text: string): string | undefined {
  try {
    const { error } = notebook.safeParse(JSON.parse(text));
    return error && z.prettifyError(error);
  } catch (error) {
    return messageOf(error);
  }
}
