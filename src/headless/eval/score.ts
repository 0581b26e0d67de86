// Scores a patch by an instance's hidden tests, which run in the sandbox and without the network.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { shellQuote } from '../../exec/shell.js';
import type { Clone } from '../batch/clone.js';
import type { JobContext } from '../batch/job.js';
import { withSession } from '../held-session.js';
import { noModel } from '../../model/no-model.js';
import { hostConfig } from '../host.js';
import { asksOnlyToRun } from './approval.js';
import { errorMessageOf } from './checkout.js';
import type { Environment, Instance } from './instances.js';
import { statusesIn } from './test-log.js';

export interface Score {
  status: 'resolved' | 'unresolved' | 'not-set-up';
  message: string;
  /** The tests of FAIL_TO_PASS and PASS_TO_PASS that do not pass. */
  failing?: string[];
}

interface TestRun {
  failing: string[];
  summary: string;
  output: string;
}

type Scoring = JobContext & { clone: Clone; instance: Instance; environment: Environment & { test: string } };

const DEFAULT_TIMEOUT_SECONDS = 1800;
const MAX_LOG_BYTES = 64 * 2 ** 20;
const MAX_OUTPUT_CHARACTERS = 1500;
const CODE = /\.(py|[cm]?[jt]sx?|go|rs|rb|java|php)$/;

/** A patch counts as unresolved only if the true fix passes here. Otherwise this machine cannot score it. */
export async function score(patch: string, scoring: Scoring): Promise<Score> {
  const { patch: fix } = scoring.instance;
  const run = await tryPatch(patch, scoring);
  if (run.failing.length === 0) return { status: 'resolved', message: run.summary };
  const control = fix && fix !== patch ? await tryPatch(fix, scoring) : fix ? run : undefined;
  if (!control?.failing.length) return { status: 'unresolved', message: run.summary, failing: run.failing };
  const message = `Even the true fix fails here: ${control.summary}\n${control.output.slice(-MAX_OUTPUT_CHARACTERS).trim()}`;
  return { status: 'not-set-up', message, failing: control.failing };
}

export function applyPatch(clone: Clone, patch: string, ...flags: string[]): Promise<string | undefined> {
  return errorMessageOf(clone.git(['apply', '--index', '--whitespace=nowarn', ...flags], withLastLineEnd(patch)));
}

async function tryPatch(patch: string, scoring: Scoring): Promise<TestRun> {
  const { clone, instance } = scoring;
  const { FAIL_TO_PASS: toFix, PASS_TO_PASS: toKeep } = instance;
  await clone.git(['reset', '--quiet', '--hard']);
  const applyError = patch.trim() ? await applyPatch(clone, patch) : undefined;
  const output = applyError ?? (await runTests(await addHiddenTests(clone, instance.test_patch ?? ''), scoring));
  const statuses = statusesIn(output);
  const unfixed = toFix.filter((name) => statuses.get(name) !== 'passed');
  const broken = toKeep.filter((name) => (statuses.get(name) ?? 'failed') === 'failed');
  const summary = `FAIL_TO_PASS ${toFix.length - unfixed.length}/${toFix.length}, PASS_TO_PASS ${toKeep.length - broken.length}/${toKeep.length}`;
  return { failing: [...unfixed, ...broken], summary, output };
}

/** First undoes the patch's changes to the hidden tests' files. Returns the test files that hold code. */
async function addHiddenTests(clone: Clone, testPatch: string): Promise<string[]> {
  if (!testPatch.trim()) return [];
  const whole = withLastLineEnd(testPatch);
  const files = (await clone.git(['apply', '--numstat', '-z'], whole))
    .split('\0')
    .flatMap((line) => line.split('\t')[2] || []);
  const patched = (await clone.git(['diff', '--cached', '--name-only', '--no-renames', '-z', '--', ...files]))
    .split('\0')
    .filter(Boolean);
  if (patched.length > 0) await clone.git(['restore', '--source=HEAD', '--staged', '--worktree', '--', ...patched]);
  await clone.git(['apply', '--index', '--whitespace=nowarn'], whole);
  return files.filter((file) => CODE.test(file) && fs.existsSync(path.join(clone.cwd, file)));
}

/** A session keeps only the ends of a long output, so the whole goes to a file. */
async function runTests(files: string[], { clone, environment, options, signal }: Scoring): Promise<string> {
  const modules = files.map((file) => file.replace(/^tests\/|\.py$/g, '').replaceAll('/', '.'));
  const line = environment.test.replace(/\{(files|modules)\}/g, (_, list) =>
    (list === 'files' ? files : modules).map(shellQuote).join(' '),
  );
  const folder = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-score-')));
  const log = path.join(folder, 'log');
  const host = hostConfig(options, noModel());
  const security = { ...host.security, writable: [folder] };
  const config = { ...host, cwd: clone.cwd, signal, security, approve: asksOnlyToRun };
  const timeoutMs = (environment.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
  try {
    const { summary } = await withSession(config, undefined, (session) =>
      session.verify({ command: `(${line}\n) > ${shellQuote(log)} 2>&1`, timeoutMs, isOffline: true }),
    );
    const stats = fs.lstatSync(log, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_LOG_BYTES ? fs.readFileSync(log, 'utf8') : summary;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function withLastLineEnd(patch: string): string {
  return patch.endsWith('\n') ? patch : `${patch}\n`;
}
