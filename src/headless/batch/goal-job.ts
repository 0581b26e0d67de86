import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { sha256 } from '../../base/hash.js';
import { withSession } from '../held-session.js';
import { hostConfig } from '../host.js';
import { outcomeOf } from '../outcome.js';
import { runTask } from '../run-task.js';
import { withClone } from './clone.js';
import { isFinal, type BatchJob, type JobContext, type JobResult } from './job.js';
import { idSchema, recordsIn, requireDistinct, textOfFile } from './records.js';

const text = z.string().trim().min(1);
const goalSchema = z
  .strictObject({
    id: z.union([idSchema, z.int().min(0).transform(String)]).optional(),
    goal: text.optional(),
    task: text.optional(),
    command: text.optional(),
    mode: z.enum(['quick', 'normal']).optional(),
    maxAttempts: z.int().min(0).optional(),
    cwd: text.optional(),
    repo: text.optional(),
    commit: text.optional(),
    setUp: text.optional(),
  })
  .refine(({ goal, task }) => (goal === undefined) !== (task === undefined), 'Expected either "goal" or "task"')
  .refine(({ cwd, repo }) => cwd === undefined || repo === undefined, 'Expected "cwd" or "repo", and not both')
  .refine(
    ({ repo, commit, setUp }) => repo !== undefined || (commit ?? setUp) === undefined,
    '"commit" and "setUp" need a "repo"',
  );

export type GoalInput = Omit<z.infer<typeof goalSchema>, 'id'> & { cwd: string };

/** Paths are relative to the file. An entry with neither `cwd` nor `repo` works in `workspace`. */
export function goalJobsIn(file: string, workspace: string): BatchJob<GoalInput>[] {
  const content = textOfFile(file).replace(/^[ \t]*#.*/gm, '');
  const lines = content.split(/\r\n?|\n/).filter((line) => line.trim());
  const isPlain = !/\.(jsonl?|ndjson)$/i.test(file) && !/^\s*(\{|\[\s*[{"])/.test(content);
  const entries = recordsIn(
    isPlain ? lines.map((goal) => JSON.stringify({ goal })).join('\n') : content,
    file,
    z.preprocess((entry) => (typeof entry === 'string' ? { goal: entry } : entry), goalSchema),
  );
  const jobs = entries.map(({ id, ...entry }, at): BatchJob<GoalInput> => {
    const cwd = entry.cwd === undefined ? workspace : path.resolve(path.dirname(file), entry.cwd);
    const input = { ...entry, cwd, repo: entry.repo && repositoryAt(entry.repo, file) };
    return { kind: 'goal', id: id ?? String(at + 1), key: sha256(JSON.stringify(input)), input };
  });
  requireDistinct(jobs, 'id', file);
  return jobs;
}

/** A local repository becomes its absolute path. Any other URL stays as it is. */
export function repositoryAt(given: string, file: string): string {
  const local = given.startsWith('file:///') ? fileURLToPath(given) : path.resolve(path.dirname(file), given);
  return fs.existsSync(local) ? local : given;
}

export function doGoal(input: GoalInput, { options, signal, steerSource }: JobContext): Promise<JobResult> {
  const { goal, task, command, mode, maxAttempts = options.attempts, repo, commit = 'HEAD', setUp } = input;
  const work = (cwd: string): Promise<JobResult> => {
    const config = { ...hostConfig({ ...options, attempts: maxAttempts }), cwd, signal, steerSource };
    return withSession(config, undefined, async (session) => {
      const result = await (task === undefined
        ? session.goal(goal, { command })
        : runTask(session, task, { mode, check: command }));
      const outcome = await outcomeOf(session, result);
      const patch = outcome.files.length > 0 ? (await session.changes.patch()).toString('base64') : undefined;
      return { ...outcome, isFinal: isFinal(outcome), log: session.getEventLog().path, patch };
    });
  };
  if (repo === undefined) return work(input.cwd);
  return withClone({ url: repo, commit }, signal, async (clone) => {
    if (setUp !== undefined) await clone.setUp(setUp);
    return work(clone.cwd);
  });
}
