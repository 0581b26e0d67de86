import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import description from '../../../prompts/tools/apply-patch.md';
import { orUndefined } from '../../base/errors.js';
import { familyTraits } from '../../model/servers.js';
import { defineTool, type NamedInput } from '../tool.js';
import { sideOf } from './apply-chunks.js';
import { parsePatch, type FilePatch } from './parse-patch.js';
import { prepareSteps } from './patch-steps.js';

const schema = z.object({ input: z.string().min(1), workdir: z.string().optional() });
type Input = z.infer<typeof schema>;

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
  paths: (input) => [...new Set([...pathsIn(input), ...sectionsIn(input).map(({ path }) => path)])],
  precondition: (input) => void patchesIn(input),
  asSimpleCalls: (input) => patchesIn(input).flatMap(simpleCallsFor),

  async execute(input, { files }) {
    const steps = await prepareSteps(patchesIn(input), files);
    for (const { stage } of steps) await stage();
    const sum = (field: 'added' | 'removed'): number => steps.reduce((total, { excerpt }) => total + excerpt[field], 0);
    const shown = steps.filter(({ report }) => report);
    const patch = shown.map(({ title, excerpt }) => (shown.length > 1 ? `… ${title}\n` : '') + excerpt.patch);
    return {
      content: shown.map(({ report }) => report).join('\n'),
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

function sectionsIn(input: Input): FilePatch[] {
  return orUndefined(() => patchesIn(input)) ?? [];
}

/** A moved file is named by its new path. */
function pathsIn(input: Input): string[] {
  return [...new Set(sectionsIn(input).map((patch) => (patch.kind === 'update' && patch.movedTo) || patch.path))];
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
