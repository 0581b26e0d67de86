import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/apply-patch.md';
import { orUndefined, Refusal } from '../../base/errors.js';
import type { DraftFiles, OpenFile, PreparedWrite } from '../../draft/files/draft-files.js';
import { isBelow } from '../../draft/files/paths.js';
import { familyTraits } from '../../model/servers.js';
import { describeChange, prepareText } from '../files/save-text.js';
import { defineTool, type NamedInput } from '../tool.js';
import { applyChunks, sideOf } from './apply-chunks.js';
import { parsePatch, type FilePatch } from './parse-patch.js';

const schema = z.object({ input: z.string().min(1), workdir: z.string().optional() });
type Input = z.infer<typeof schema>;

/** What a patch does to one file. `paths` are the one or two paths that it takes up. */
type Step = PreparedWrite & { paths: string[]; report: string };

export const applyPatchTool = defineTool({
  name: 'apply_patch',
  variantOf: ['edit', 'write'],
  isOfferedTo: (model) => familyTraits(model).writesPatches === true,
  label: () => ({ icon: 'edit', verb: l10n.t('Edit'), opensFile: true }),
  description,
  schema,
  unlistedArguments: ['workdir'],
  subject: (input) => pathsIn(input).join(', '),
  action: () => ({ kind: 'write' }),
  paths: pathsIn,
  precondition: (input) => void patchesIn(input),
  asSimpleCalls: (input) => patchesIn(input).flatMap(simpleCallsFor),

  async execute(input, { files }) {
    const steps = await prepareAll(patchesIn(input), files);
    for (const { stage } of steps) await stage();
    const sum = (field: 'added' | 'removed'): number => steps.reduce((total, { excerpt }) => total + excerpt[field], 0);
    const patch = steps.map(
      ({ paths, excerpt }) => (steps.length > 1 ? `… ${paths.join(' → ')}\n` : '') + excerpt.patch,
    );
    return {
      content: steps.map(({ report }) => report).join('\n'),
      display: { kind: 'diff', added: sum('added'), removed: sum('removed'), patch: patch.join('\n') },
    };
  },
});

function patchesIn({ input, workdir }: Input): FilePatch[] {
  const placed = (file: string): string => (workdir && !/^([\\/]|\w:)/.test(file) ? `${workdir}/${file}` : file);
  return parsePatch(input).map((patch) => ({
    ...patch,
    path: placed(patch.path),
    ...(patch.kind === 'update' && patch.movedTo && { movedTo: placed(patch.movedTo) }),
  }));
}

function pathsIn(input: Input): string[] {
  const patches = orUndefined(() => patchesIn(input)) ?? [];
  return [...new Set(patches.map((patch) => (patch.kind === 'update' && patch.movedTo) || patch.path))];
}

/** A file that is deleted or moved counts as written, at each of its paths. */
function simpleCallsFor(patch: FilePatch): NamedInput[] {
  const write = (path: string, content = ''): NamedInput => ({ name: 'write', input: { path, content } });
  if (patch.kind !== 'update') return [write(patch.path, patch.kind === 'add' ? patch.text : '')];
  const { path, movedTo, chunks } = patch;
  const edits = chunks.map(({ lines }) => ({
    name: 'edit',
    input: { path, old_string: sideOf(lines, '-').join('\n'), new_string: sideOf(lines, '+').join('\n') },
  }));
  return movedTo ? [...edits, write(path), write(movedTo)] : edits;
}

/** Throws before anything is staged. Sections for one file apply one after another. */
async function prepareAll(patches: FilePatch[], files: DraftFiles): Promise<Step[]> {
  const steps = new Map<string, Step & { text?: string }>();
  for (const patch of patches) {
    try {
      const step = await prepare(patch, files, (path) => steps.get(path));
      const [path = ''] = step.paths;
      const others = [...steps].flatMap(([key, { paths }]) => (key === path ? paths.slice(1) : paths));
      const clash = others.find((other) =>
        step.paths.some((own) => own === other || isBelow(own, other) || isBelow(other, own)),
      );
      if (clash) throw new Refusal(`The patch also changes ${clash}. Use two patches.`);
      steps.set(path, step);
    } catch (error) {
      if (error instanceof Refusal) error.message = `No file was changed, because of ${patch.path}. ${error.message}`;
      throw error;
    }
  }
  return [...steps.values()];
}

/** `earlier` gives the step of an earlier section for a file. Without `text`, that one deletes the file. */
async function prepare(
  patch: FilePatch,
  files: DraftFiles,
  earlier: (path: string) => { text?: string } | undefined,
): Promise<Step & { text?: string }> {
  if (patch.kind === 'delete') {
    const { path, ...removal } = await files.prepareRemoval(patch.path);
    return { ...removal, paths: [path], report: `Deleted ${path}.` };
  }
  const file = await files.open(patch.path);
  const { text: before } = earlier(file.path) ?? (file.exists ? file : {});
  if (patch.kind === 'update' && before === undefined) throw new Refusal('There is no such file.', { fault: 'path' });
  const text = patch.kind === 'add' ? patch.text : applyChunks(before ?? '', patch.chunks);
  const destination = patch.kind === 'update' ? await destinationOf(patch, file, files) : undefined;
  const write = await prepareText(file, text, destination?.path);
  const change = describeChange(file, write.excerpt);
  if (!destination) return { ...write, text, paths: [file.path], report: change };
  const moved = `Moved ${file.path} to ${destination.path}.`;
  return {
    ...write,
    text,
    paths: [file.path, destination.path],
    report: text === file.text ? moved : `${change} ${moved}`,
  };
}

async function destinationOf(
  { path, movedTo }: FilePatch & { kind: 'update' },
  file: OpenFile,
  files: DraftFiles,
): Promise<OpenFile | undefined> {
  const destination = movedTo === undefined ? undefined : await files.open(movedTo);
  if (!destination || destination.path === file.path) return undefined;
  if (destination.exists) throw new Refusal(`There is already a file ${destination.path}.`, { fault: 'path' });
  await files.resolveUnlessLink(path);
  return destination;
}
