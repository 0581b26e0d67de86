import { truncateAttachment, MAX_ATTACHED_CHARACTERS, type Attachment } from '../../protocol/events/attachments.js';
import { abridged } from '../../text/abridge.js';
import type { DraftFiles } from './draft-files.js';

const MAX_FILES_NAMED = 300;

/** A file's text or a folder's list of files, just as the model's own tools would see it. */
export async function attachmentOf(given: string, files: DraftFiles): Promise<Attachment> {
  const { signal } = new AbortController();
  const { from: path, paths } = await files.list(given, signal);
  if (!paths.includes(path))
    return { kind: 'folder', label: `${path || '.'}/`, text: abridged(paths, MAX_FILES_NAMED).join('\n') };

  let text = '';
  for await (const piece of await files.stream(path, signal))
    if ((text += piece).length > MAX_ATTACHED_CHARACTERS) break;
  return { kind: 'file', label: path, text: truncateAttachment(text.replaceAll('\r\n', '\n')) };
}
