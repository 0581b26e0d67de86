// Ignored build output that a check reads, though nothing has made it from the draft.
import fs from 'node:fs';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { ancestorsOf, childOf, parentOf } from '../../draft/files/paths.js';
import { makeRulesIn, manifestIn } from '../../draft/files/project-text.js';
import { listInThread } from '../../draft/thread/list-in-thread.js';
import { shellQuote } from '../../exec/shell.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { CheckRun } from '../check/check-history.js';
import type { Check } from '../check/check.js';
import { packageManagerOf } from '../check/scripts.js';
import { isReadBy } from './output-readers.js';

const USUAL_OUTPUTS = ['dist', 'build', 'lib', 'out'];
const BUILD_SCRIPTS = ['build', 'compile', 'generate', 'codegen'];

/**
 * The finding names a check that builds first, if the project has a build step. `sources` are the changed files of
 * product code. `listRebuilt` gives the ignored paths that the model's commands wrote.
 */
export async function staleOutput(
  check: Check,
  run: CheckRun,
  sources: string[],
  listRebuilt: () => Promise<string[]>,
): Promise<Finding[]> {
  const { root, command } = check;
  if (sources.length === 0) return [];
  const rebuilt = await listRebuilt();
  const packages = new Set(sources.flatMap((file) => ['', ...ancestorsOf(file)]));
  // The output can be out of date even if the model never built it.
  const usual = [...packages].flatMap((folder) => USUAL_OUTPUTS.map((name) => childOf(folder, name)));
  const candidates = [...new Set([...rebuilt, ...usual.filter((folder) => isBuiltFolder(root, folder))])].filter(
    (output) => !run.built.includes(output),
  );
  if (candidates.length === 0) return [];

  const { files } = await listInThread({ root, from: '', withIgnored: false }, check.signal);
  for (const output of candidates) {
    const isIgnored = rebuilt.includes(output) || !files.some((file) => file.startsWith(`${output}/`));
    if (!isIgnored || !(await isReadBy(check, output, files))) continue;
    const step = buildStepFor(root, output);
    const message = l10n.t(
      'The check reads {0}, which git ignores and nothing has rebuilt from these changes.',
      output,
    );
    return [{ kind: 'stale-output', message, command: step && `${step} && ${command}` }];
  }
  return [];
}

function isBuiltFolder(root: string, folder: string): boolean {
  return fs.existsSync(path.join(root, folder)) && buildScriptIn(root, parentOf(folder)) !== undefined;
}

/** The build step of the nearest folder above the output that has one. */
function buildStepFor(root: string, output: string): string | undefined {
  for (const folder of ['', ...ancestorsOf(output)].reverse()) {
    const step = buildScriptIn(root, folder);
    if (step) return folder === '' ? step : `(cd ${shellQuote(folder)} && ${step})`;
  }
  return undefined;
}

function buildScriptIn(root: string, folder: string): string | undefined {
  const absolute = path.join(root, folder);
  const { scripts } = manifestIn(absolute);
  const script = BUILD_SCRIPTS.find((name) => name in scripts);
  if (script) return `${packageManagerOf(absolute)} run ${script}`;
  const target = makeRulesIn(absolute).find((rule) => [...BUILD_SCRIPTS, 'all'].includes(rule.target))?.target;
  return target && `make ${target}`;
}
