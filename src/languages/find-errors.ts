// One look at the draft by one server.
import { orUndefined } from '../base/errors.js';
import { getOrCreate } from '../base/maps.js';
import type { FileVersion } from '../draft/changes/version.js';
import type { ReadyReplica } from '../draft/commands/draft-replicas.js';
import { TextFile } from '../draft/files/text/text-file.js';
import type { CodeError } from '../protocol/events/code-errors.js';
import { truncated } from '../protocol/truncate.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { languageOf } from './catalog.js';
import { changedNames } from './changed-names.js';
import type { LanguageClient } from './clients/client.js';
import { withDependents } from './dependents.js';
import { draftTexts, MAX_SOURCE_BYTES } from './draft-texts.js';
import { newErrors, type ErrorOnLine } from './new-errors.js';
import type { RunningServer, Server } from './running-server.js';
import type { LanguageServers } from './servers.js';

/** What each file of the work would be without it. Undefined for a file that the work has added. */
export type Baseline = ReadonlyMap<string, FileVersion | undefined>;

export interface Look {
  server: Server;
  ready: ReadyReplica;
  baseline: Baseline;
  /** The files that have changed since the last look. The files that depend on them are looked at too. */
  changed: string[];
  /** The files that had new errors then. */
  broken: string[];
}

const MAX_MESSAGE_CHARACTERS = 600;

/** The server is shown the baseline only if the draft has errors, and is asked only about the files that have them. */
export async function findNewErrors(
  { server, ready, baseline, changed, broken }: Look,
  servers: LanguageServers,
  { draft: { files }, services: { workspace } }: AgentContext,
): Promise<CodeError[]> {
  const { kind } = server;
  const worked = [...baseline.keys()].filter((file) => languageOf(kind, file));
  const texts = await draftTexts(worked, files);
  const before = new Map<string, string>();
  for (const file of worked) {
    const { bytes } = baseline.get(file) ?? {};
    const encoding = await workspace.encodingOf(file);
    const text = bytes && bytes.length <= MAX_SOURCE_BYTES && orUndefined(() => new TextFile(bytes, encoding).text);
    if (typeof text === 'string') before.set(file, text);
    else if (!bytes && texts.has(file)) before.set(file, kind.emptied?.(texts.get(file) ?? '') ?? '');
  }

  const names = changed.flatMap((file) => changedNames(before.get(file) ?? '', texts.get(file) ?? ''));
  const affected = await withDependents(changed, { kind, list: await files.list('', servers.signal), names });
  const others = [...broken, ...affected].filter((file) => !texts.has(file));
  for (const [file, text] of await draftTexts(others, files)) texts.set(file, text);
  const asked = [...new Set([...affected, ...broken])].filter((file) => texts.has(file));

  return servers.use(server, ready, async (client, running) => {
    const now = await errorsOn(texts, asked, false, client, running);
    if (now.length === 0) return [];
    // An old error may have moved here from any file of the work.
    const suspects = [
      ...now.map(({ path }) => path),
      ...worked.filter((file) => baseline.get(file) && before.has(file)),
    ];
    const old = await errorsOn(new Map([...texts, ...before]), [...new Set(suspects)], true, client, running);
    const deleted = [...before.keys()].filter((file) => !texts.has(file));
    // Once it has been shown a deleted file, the server must hear again that the file is gone.
    for (const file of deleted) running.noteOnDisk(file, 'deleted');
    return newErrors(now, old, deleted).map(({ text: _text, ...error }) => error);
  });
}

async function errorsOn(
  texts: ReadonlyMap<string, string>,
  files: string[],
  isBaseline: boolean,
  client: LanguageClient,
  running: RunningServer,
): Promise<ErrorOnLine[]> {
  await running.show(client, texts);
  const byAbsolute = new Map(files.map((file) => [running.absolute(file), file]));
  const errors = await client.errorsIn([...byAbsolute.keys()], { isBaseline });
  const lines = new Map<string, string[]>();
  return errors.map(({ file, range: { start, end }, message, code }) => {
    const path = byAbsolute.get(file) ?? file;
    return {
      path,
      line: start.line + 1,
      column: start.character + 1,
      endLine: end.line + 1,
      endColumn: end.character + 1,
      message: truncated(running.forUser(message).trim(), MAX_MESSAGE_CHARACTERS),
      source: running.server.kind.name,
      code,
      text: getOrCreate(lines, path, () => (texts.get(path) ?? '').split('\n'))[start.line]?.trim() ?? '',
    };
  });
}
