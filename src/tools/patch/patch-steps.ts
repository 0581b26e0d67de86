// Works out what a patch leaves at each path, without staging any of it.
import { Refusal } from '../../base/errors.js';
import { excerptOf } from '../../draft/changes/excerpt.js';
import type { DraftFiles } from '../../draft/files/draft-files.js';
import type { OpenFile, PreparedWrite } from '../../draft/files/open-file.js';
import { isBelow } from '../../draft/files/paths.js';
import { describeChange, prepareText } from '../files/save-text.js';
import { applyChunks } from './apply-chunks.js';
import type { FilePatch } from './parse-patch.js';

/** What a patch does at one path. */
export interface Step extends PreparedWrite {
  title: string;
  /** Empty for the old path of a moved file, which the step for the new path reports. */
  report: string;
  /** Absent if no file is left at the path. `source` gives the text its encoding and line ends. */
  result?: { source: OpenFile; text: string };
}

/** Throws if any section cannot be done. Each section sees what the earlier ones have left. */
export async function prepareSteps(patches: FilePatch[], files: DraftFiles): Promise<Step[]> {
  const steps = new Map<string, Step>();
  for (const patch of patches) {
    try {
      for (const [path, step] of await stepsFor(patch, files, steps)) {
        const clash = [...steps.keys()].find((other) => isBelow(path, other) || isBelow(other, path));
        if (clash) throw new Refusal(`The patch also changes ${clash}. Use two patches.`);
        if (step) steps.set(path, step);
        else steps.delete(path);
      }
    } catch (error) {
      if (error instanceof Refusal) error.message = `No file was changed, because of ${patch.path}. ${error.message}`;
      throw error;
    }
  }
  // Removals come last, so that a failure between two steps loses no text.
  return [...steps.values()].sort((a, b) => Number(!a.result) - Number(!b.result));
}

/** A path without a step is left as it was before the patch. */
async function stepsFor(
  patch: FilePatch,
  files: DraftFiles,
  earlier: ReadonlyMap<string, Step>,
): Promise<[string, Step | undefined][]> {
  if (patch.kind === 'delete') {
    const { path, ...removal } = await files.prepareRemoval(patch.path);
    return [[path, { ...removal, title: path, report: `Deleted ${path}.` }]];
  }
  const contentOf = (file: OpenFile): Step['result'] =>
    earlier.has(file.path) || !file.exists ? earlier.get(file.path)?.result : { source: file, text: file.text };
  const file = await files.open(patch.path);
  if (patch.kind === 'add') return [[file.path, await writing(file, file, patch.text)]];

  const before = contentOf(file);
  if (!before) throw new Refusal('There is no such file.', { fault: 'path' });
  const text = applyChunks(before.text, patch.chunks);
  const destination = patch.movedTo === undefined ? file : await files.open(patch.movedTo);
  if (destination.path === file.path) return [[file.path, await writing(before.source, file, text)]];

  if (contentOf(destination)) throw new Refusal(`There is already a file ${destination.path}.`, { fault: 'path' });
  const removal = file.exists ? await files.prepareRemoval(patch.path) : undefined;
  return [
    [destination.path, await writing(before.source, destination, text)],
    [file.path, removal && { stage: removal.stage, excerpt: excerptOf([], []), title: file.path, report: '' }],
  ];
}

async function writing(source: OpenFile, { path }: OpenFile, text: string): Promise<Step> {
  const isMoved = path !== source.path;
  const write = await prepareText(source, text, path);
  const change = isMoved && text === source.text ? [] : [describeChange(source, write.excerpt)];
  return {
    ...write,
    title: isMoved ? `${source.path} → ${path}` : path,
    report: [...change, ...(isMoved ? [`Moved ${source.path} to ${path}.`] : [])].join(' '),
    result: { source, text },
  };
}
