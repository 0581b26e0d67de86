import * as z from 'zod';
import { messageOf, Refusal } from '../../base/errors.js';
import type { Excerpt } from '../../draft/changes/excerpt.js';
import type { OpenFile, PreparedWrite } from '../../draft/files/open-file.js';
import { withLineFeeds } from '../../draft/files/text/text-file.js';
import type { ToolOutput } from '../tool.js';
import { findPlaceholderPaced } from './placeholder.js';

const MAX_PLACES_NAMED = 10;

const notebook = z.object({
  nbformat: z.int(),
  cells: z.array(z.object({ cell_type: z.string(), source: z.union([z.string(), z.array(z.string())]) })),
});

/** Stages a file's new text, unless that would plainly damage it, and describes the change. */
export async function saveText(file: OpenFile, text: string): Promise<ToolOutput> {
  const { excerpt, stage } = await prepareText(file, text);
  await stage();
  const { added, removed, patch } = excerpt;
  const isSame = file.exists && excerpt.starts.length === 0;
  const content = isSame
    ? `${file.path} already holds this text, so do not write it again. If the task is done, answer the user.`
    : describeChange(file, excerpt);
  return { content, display: { kind: 'diff', added, removed, patch } };
}

export function describeChange({ path, exists, isScratch }: OpenFile, { starts, added, removed }: Excerpt): string {
  if (isScratch) return `Wrote ${path}. It is a scratch file for your commands, and the user does not get it.`;
  if (!exists) return `Created ${path} with ${added} line${added === 1 ? '' : 's'}.`;
  if (starts.length === 0) return `${path} is as it was.`;
  const places = starts.slice(0, MAX_PLACES_NAMED).join(', ') + (starts.length > MAX_PLACES_NAMED ? ' and more' : '');
  return `Changed ${path} at line${starts.length > 1 ? 's' : ''} ${places}: +${added} -${removed} lines.`;
}

/** Makes every test of a file's new text, and stages nothing yet. `destination` is another path to write it to. */
export async function prepareText(file: OpenFile, text: string, destination?: string): Promise<PreparedWrite> {
  const newText = withLineFeeds(text);
  const placeholder = await findPlaceholderPaced(file.text, newText);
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
  return file.prepare(text, destination);
}

function notebookError(text: string): string | undefined {
  try {
    const { error } = notebook.safeParse(JSON.parse(text));
    return error && z.prettifyError(error);
  } catch (error) {
    return messageOf(error);
  }
}
