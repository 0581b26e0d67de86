const GAP = '…';

interface Folder {
  whole: string;
  parts: string[];
  /** The indexes of the parts that its label shows. */
  kept: Set<number>;
}

/**
 * A label for each folder, by its path. A path longer than `room` characters keeps its last part, the parts that tell it
 * from the others, and what else fits. No two folders get the same label, even if that takes more than `room`.
 */
export function shortFolders(paths: string[], room: number): Map<string, string> {
  const folders = [...new Set(paths)].map((whole): Folder => {
    const parts = whole.split('/');
    return { whole, parts, kept: new Set(whole.length <= room ? parts.keys() : [parts.length - 1]) };
  });
  for (let groups = alike(folders); groups.length > 0; groups = alike(folders))
    for (const group of groups) tellApart(group);
  const taken = new Set(folders.map(labelOf));
  for (const folder of folders) fill(folder, room, taken);
  return new Map(folders.map((folder) => [folder.whole, labelOf(folder)]));
}

function labelOf({ parts, kept }: Folder): string {
  return parts.flatMap((part, at) => (kept.has(at) ? part : at === 0 || kept.has(at - 1) ? GAP : [])).join('/');
}

function alike(folders: Folder[]): Folder[][] {
  const byLabel = new Map<string, Folder[]>();
  for (const folder of folders) {
    const label = labelOf(folder);
    byLabel.set(label, [...(byLabel.get(label) ?? []), folder]);
  }
  return [...byLabel.values()].filter((group) => group.length > 1);
}

/** Shows one more part of each folder: the first in which the group differs, or else the first that is hidden. */
function tellApart(group: Folder[]): void {
  for (const { parts, kept } of group) {
    const hidden = [...parts.keys()].filter((at) => !kept.has(at));
    const next = hidden.find((at) => group.some((other) => other.parts[at] !== parts[at])) ?? hidden[0];
    if (next !== undefined) kept.add(next);
  }
}

/** Adds the first part, and then parts from the end, where they fit. */
function fill(folder: Folder, room: number, taken: Set<string>): void {
  const add = (at: number): boolean => {
    if (folder.kept.has(at)) return true;
    const label = labelOf({ ...folder, kept: new Set(folder.kept).add(at) });
    if (label.length > room || taken.has(label)) return false;
    folder.kept.add(at);
    taken.add(label);
    return true;
  };
  add(0);
  for (const at of [...folder.parts.keys()].reverse()) if (!add(at)) return;
}
