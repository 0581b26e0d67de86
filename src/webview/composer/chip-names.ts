import type { AttachmentChip } from '../../protocol/transcript/items.js';

export interface ChipName {
  name: string;
  /** What tells it from other files of its name. Empty if there are none. */
  folder: string;
}

/** The name of each chip. Files of one name get the nearest folder that the others lack, or else all their folders. */
export function chipNames(chips: Pick<AttachmentChip, 'label'>[]): ChipName[] {
  const places = chips.map(({ label }) => {
    const folders = label.split(/\/(?=.)/);
    const name = folders.pop() ?? '';
    return { name, folders, file: name.replace(/:[\d-]+$/, '') };
  });
  return places.map(({ name, folders, file }) => {
    const path = folders.join('/');
    const others = places.filter((other) => other.file === file && other.folders.join('/') !== path);
    const own = folders.findLast((folder) => others.every((other) => !other.folders.includes(folder)));
    return { name, folder: others.length === 0 ? '' : (own ?? path) || './' };
  });
}
