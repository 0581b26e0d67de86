// What a server is shown in place of the draft, to find the errors that were there before the work.
import { orUndefined } from '../base/errors.js';
import type { FileVersion } from '../draft/changes/version.js';
import { TextFile } from '../draft/files/text/text-file.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { ServerKind } from './catalog.js';
import { MAX_SOURCE_BYTES } from './draft-texts.js';

/** What each file of the work would be without it. Undefined for a file that the work has added. */
export type Baseline = ReadonlyMap<string, FileVersion | undefined>;

/** The user's files without the pending hunks, and without what they have accepted of the latest task. */
export async function baselineOf({ taskWork, draft }: AgentContext): Promise<Baseline> {
  const snapshot = await draft.changeSet.snapshot();
  const { sharedPaths } = taskWork;
  const work = (await taskWork.within(snapshot, draft.changeSet)).changes;
  const changes = [...snapshot.changes, ...work.filter(({ path }) => !sharedPaths.includes(path))];
  return new Map(changes.map(({ path, base }) => [path, base]));
}

/**
 * The earlier texts of the files in `baseline`. An added file stays on the disk, so it is shown empty. If it hides a
 * deleted file from imports, as `price/index.ts` hides `price.ts`, it is shown with that file's text.
 */
export async function textsBefore(
  baseline: Baseline,
  now: ReadonlyMap<string, string>,
  { emptied }: ServerKind,
  { services: { workspace } }: AgentContext,
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const [file, version] of baseline) {
    if (!version || version.bytes.length > MAX_SOURCE_BYTES) continue;
    const encoding = await workspace.encodingOf(file);
    const text = orUndefined(() => new TextFile(version.bytes, encoding).text);
    if (text !== undefined) texts.set(file, text);
  }
  const deleted = new Map(
    [...texts].flatMap(([file, text]) => (now.has(file) ? [] : [[moduleOf(file), text] as const])),
  );
  for (const [file, version] of baseline) {
    const text = now.get(file);
    if (!version && text !== undefined) texts.set(file, deleted.get(moduleOf(file)) ?? emptied?.(text) ?? '');
  }
  return texts;
}

function moduleOf(file: string): string {
  return file.replace(/(\/(index|__init__|mod))?\.\w+$/, '');
}
