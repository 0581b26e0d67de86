import { shortFolders } from '../../protocol/short-folders.js';
import type { AttachmentChip } from '../../protocol/transcript/items.js';

export interface ChipName {
  name: string;
  /** What tells it from other files of its name. Empty if there are none. */
  folder: string;
}

/** The name of each chip. Files of one name get as little of their folders as tells them apart. */
export function chipNames(chips: Pick<AttachmentChip, 'label'>[]): ChipName[] {
  const places = chips.map(({ label }) => {
    const folders = label.split(/\/(?=.)/);
    const name = folders.pop() ?? '';
    return { name, folder: folders.join('/') || '.', file: name.replace(/:[\d-]+$/, '') };
  });
  return places.map(({ name, folder, file }) => {
    const labels = shortFolders(
      places.flatMap((other) => (other.file === file ? other.folder : [])),
      0,
    );
    return { name, folder: labels.size > 1 ? (labels.get(folder) ?? folder) : '' };
  });
}
