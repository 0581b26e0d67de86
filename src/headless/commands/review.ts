// tiller sessions, changes, accept, reject, undo and audit verify. None asks a model.
import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../base/errors.js';
import { pathWithin } from '../../draft/files/paths.js';
import type { ChangedFile } from '../../draft/review/change-manager.js';
import { describeVerification } from '../../session/audit.js';
import { SessionCatalog } from '../../session/catalog.js';
import type { AgentSession } from '../../session/types.js';
import { verifyEventLog } from '../../store/chain.js';
import { logIn } from '../../store/event-log.js';
import { Home } from '../../store/home.js';
import { hunkIdsIn, requireNoWarning, undoLatest } from '../decisions.js';
import { withSession } from '../held-session.js';
import { noModel } from '../../model/no-model.js';
import { writeDiff } from '../terminal/diff.js';
import { counted, print, printJson, printStatus } from '../terminal/text.js';
import { findingLines } from '../terminal/verdict.js';
import { UsageError } from '../usage-error.js';
import { findLastDecidedSession, findSession, type SessionSelector } from './find-session.js';

export type ReviewOptions = SessionSelector & {
  json?: boolean;
  patch?: boolean;
  flagged?: boolean;
  overwrite?: boolean;
};

export async function sessions({ cwd, json }: ReviewOptions): Promise<boolean> {
  for (const { runId, updatedAt, undecided, title } of await new SessionCatalog({ cwd }).list()) {
    if (json) printJson({ runId, updatedAt, undecided, title });
    else print(`${runId.slice(0, 8)}  ${updatedAt.slice(0, 16)}Z  ${counted(undecided, 'hunk').padEnd(9)} ${title}`);
  }
  return true;
}

export function changes(options: ReviewOptions): Promise<boolean> {
  return withSelectedSession(options, async (session) => {
    const files = await session.changes.list();
    if (options.json)
      printJson({ runId: session.runId, files, verdict: await session.lastVerdict(), flags: session.flags() });
    else if (files.length === 0) printStatus('No changes are pending.');
    else if (options.patch) {
      process.stdout.write(await session.changes.patch());
      for (const line of findingLines(session.flags())) printStatus(line, 'yellow');
    } else await writeDiff(session, print);
    return true;
  });
}

export function accept(named: string[], options: ReviewOptions): Promise<boolean> {
  return withSelectedSession(options, async (session) => {
    const ids = hunksNamed(named, await session.changes.list(), options.cwd);
    if (!options.flagged) requireNoWarning(session, ids, 'Add --flagged to take them.');
    const { conflicts } = await session.changes.accept(ids, { overwrite: options.overwrite });
    printStatus(`Accepted ${counted(ids.length - conflicts.length, 'hunk')}.`);
    if (conflicts.length > 0)
      printStatus(
        `Still pending, since you have changed the same lines: ${conflicts.join(', ')}. See --overwrite.`,
        'yellow',
      );
    return conflicts.length === 0;
  });
}

export function reject(named: string[], options: ReviewOptions): Promise<boolean> {
  return withSelectedSession(options, async (session) => {
    const ids = hunksNamed(named, await session.changes.list(), options.cwd);
    await session.changes.reject(ids);
    printStatus(`Rejected ${counted(ids.length, 'hunk')}.`);
    return true;
  });
}

export async function undo(options: ReviewOptions): Promise<boolean> {
  const { runId } = options.run === undefined ? await findLastDecidedSession(options.cwd) : await findSession(options);
  return withSession({ cwd: options.cwd, router: noModel() }, runId, async (session) => {
    const { decision, paths } = await undoLatest(session);
    const files = paths.join(', ');
    if (options.json) printJson({ type: 'result', runId, decision, paths });
    else if (decision === 'accept' || decision === 'try')
      printStatus(`Took the changes out of ${files}. They are pending again in the session ${runId.slice(0, 8)}.`);
    else printStatus(`Undid the ${decision} in ${files}, in the session ${runId.slice(0, 8)}.`);
    return true;
  });
}

export async function verifyAudit(given: string | undefined, options: ReviewOptions): Promise<boolean> {
  const log = given ?? logIn(new Home(options.cwd).session((await findSession(options)).runId));
  if (!fs.statSync(log, { throwIfNoEntry: false })?.isFile()) throw new UsageError(`There is no file ${log}.`);
  const result = await verifyEventLog(log);
  if (options.json) printJson({ log, ...result });
  else print(`${log}: ${describeVerification(result)}`, result.ok ? undefined : 'red');
  return result.ok;
}

async function withSelectedSession(
  place: SessionSelector,
  work: (session: AgentSession) => Promise<boolean>,
): Promise<boolean> {
  return withSession({ cwd: place.cwd, router: noModel() }, (await findSession(place)).runId, work);
}

/** The ids of the hunks that are named by id, file or folder. No names means all hunks. */
function hunksNamed(names: string[], files: ChangedFile[], cwd: string): string[] {
  const all = hunkIdsIn(files);
  if (all.length === 0) throw new Refusal('No changes are pending.');
  const chosen = names.flatMap((name) => {
    const place = pathWithin(cwd, path.resolve(cwd, name));
    const inPlace = files.filter(
      (file) => place === '' || file.path === place || (place !== undefined && file.path.startsWith(`${place}/`)),
    );
    const ids = all.includes(name) ? [name] : hunkIdsIn(inPlace);
    if (ids.length === 0)
      throw new UsageError(`"${name}" is neither a pending hunk nor a changed file. See: tiller changes`);
    return ids;
  });
  return names.length === 0 ? all : [...new Set(chosen)];
}
