// One server's pass over the draft.
import { Refusal } from '../base/errors.js';
import { getOrCreate } from '../base/maps.js';
import type { CodeError } from '../protocol/events/code-errors.js';
import { truncated } from '../protocol/truncate.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { baselineOf, textsBefore } from './baseline.js';
import { isData, languageOf } from './catalog.js';
import { changedNames } from './changed-names.js';
import type { LanguageClient } from './clients/client.js';
import { withDependents } from './dependents.js';
import { draftTexts } from './draft-texts.js';
import { importsSecretPath } from './missing-imports.js';
import { newErrors, type ErrorOnLine } from './new-errors.js';
import type { RunningServer, Server } from './running-server.js';
import type { LanguageServers } from './servers.js';

const MAX_MESSAGE_CHARACTERS = 600;

/**
 * The new errors in `all`, and in the files that depend on the `changed` ones. The server is shown the baseline only if
 * the draft has errors. Throws a `Refusal` if the server fails or may not run.
 */
export async function findNewErrors(
  server: Server,
  { changed, all }: { changed: string[]; all: string[] },
  servers: LanguageServers,
  context: AgentContext,
): Promise<CodeError[]> {
  const { kind } = server;
  const { files } = context.draft;
  const baseline = new Map([...(await baselineOf(context))].filter(([file]) => languageOf(kind, file)));
  if (baseline.size === 0) return [];
  if (!(await servers.mayRun(server))) throw new Refusal(`${kind.name} may not run.`);
  const texts = await draftTexts(baseline.keys(), files);
  const before = await textsBefore(baseline, texts, kind, context);

  const names = changed.flatMap((file) => changedNames(before.get(file) ?? '', texts.get(file) ?? ''));
  const affected = await withDependents(changed, { kind, list: await files.list('', servers.signal), names });
  const others = [...affected, ...all].filter((file) => !baseline.has(file));
  for (const [file, text] of await draftTexts(others, files)) texts.set(file, text);
  const asked = [...new Set([...affected, ...all])].filter((file) => texts.has(file) && !isData(file));
  if (asked.length === 0) return [];

  return servers.use(server, await servers.sync(servers.signal), async (client, running) => {
    await running.show(client, texts, others);
    const found = await errorsOn(texts, asked, false, client, running);
    const now = found.filter((error) => !importsSecretPath(error, kind, context.cwd));
    if (now.length === 0) return [];

    // An old error may have moved here from any file of the work.
    const suspects = new Set([...now.map(({ path }) => path), ...before.keys()]);
    const existed = [...suspects].filter((file) => !isData(file) && (!baseline.has(file) || baseline.get(file)));
    const oldTexts = new Map([...texts, ...before]);
    await running.show(client, oldTexts, others);
    const old = await errorsOn(oldTexts, existed, true, client, running);
    const deleted = [...before.keys()].filter((file) => !texts.has(file));
    // Once it has been shown a deleted file, the server must hear again that the file is gone.
    for (const file of deleted) running.noteOnDisk(file, 'deleted');
    return newErrors(now, old, deleted).map(withoutText);
  });
}

function withoutText(error: ErrorOnLine): CodeError {
  const { path, line, column, endLine, endColumn, message, source, code } = error;
  return { path, line, column, endLine, endColumn, message, source, ...(code !== undefined && { code }) };
}

async function errorsOn(
  texts: ReadonlyMap<string, string>,
  files: string[],
  isBaseline: boolean,
  client: LanguageClient,
  running: RunningServer,
): Promise<ErrorOnLine[]> {
  const byAbsolute = new Map(files.map((file) => [running.absolute(file), file]));
  const errors = await client.errorsIn([...byAbsolute.keys()], { isBaseline });
  const lines = new Map<string, string[]>();
  return errors.map(({ file, range: { start, end }, message, code }) => {
    const path = byAbsolute.get(file) ?? file;
    const line = getOrCreate(lines, path, () => (texts.get(path) ?? '').split('\n'))[start.line] ?? '';
    return {
      path,
      line: start.line + 1,
      column: start.character + 1,
      endLine: end.line + 1,
      endColumn: end.character + 1,
      message: truncated(running.forUser(message).trim(), MAX_MESSAGE_CHARACTERS),
      source: running.server.kind.name,
      code,
      text: line.trim(),
      marked: line.slice(start.character, end.line === start.line ? end.character : undefined),
    };
  });
}
