import { structuredPatch } from 'diff';
import type { OpenFile } from '../draft/draft-files.js';
import { editsBetween, splitLines } from '../draft/lines.js';
import { withLineFeeds } from '../draft/text-file.js';
import type { ToolOutput } from './tool.js';

const MAX_PATCH_CHARACTERS = 6000;
const PATCH_TIME_LIMIT_MS = 100;

/** Stages a file's new text, and describes the change. */
export async function saveText(file: OpenFile, text: string): Promise<ToolOutput> {
  await file.save(text);
  const edits = editsBetween(splitLines(file.text), splitLines(withLineFeeds(text)));
  const added = edits.reduce((sum, edit) => sum + edit.lines.length, 0);
  const removed = edits.reduce((sum, edit) => sum + edit.end - edit.start, 0);
  const hunks = structuredPatch('', '', file.text, withLineFeeds(text), '', '', {
    context: 2,
    timeout: PATCH_TIME_LIMIT_MS,
  })?.hunks;
  const patch = (hunks ?? []).map((hunk) => hunk.lines.join('\n')).join('\n…\n');

  let content = `Created ${file.path} with ${added} lines.`;
  if (file.exists) {
    content = edits[0]
      ? `Changed ${file.path} from line ${edits[0].start + 1}: +${added} -${removed} lines.`
      : `${file.path} already holds this text.`;
  }
  const shown = patch.length > MAX_PATCH_CHARACTERS ? `${patch.slice(0, MAX_PATCH_CHARACTERS)}\n…` : patch;
  return { content, display: { kind: 'diff', added, removed, patch: shown } };
}
