// What an old failure has kept a check from showing.
import fs from 'node:fs';
import * as l10n from '@vscode/l10n';
import { textAt } from '../../draft/files/project-text.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { CheckRun } from '../check/check-history.js';
import type { Check } from '../check/check.js';
import { isStatic, runnersIn } from '../check/parse-check.js';
import { stagesNotRun } from '../check/stages.js';
import { countFailing, countRun } from '../reports/report.js';

const SAYS_IT_STOPPED =
  /^error: (?:test|doctest) failed, to rerun|stopping after \d+ failures?|^Bail out!|RECURSIVE_RUN_FIRST_FAIL/m;
const STOPS_AT_FAILURE =
  /^(?:-[bxf]|--?(?:bail|fail-?fast|exitfirst|maxfail|max-failures|stop-on-failure)(?:=[1-9t].*)?)$/;
const GOES_ON = /^(?:-ws?|--(?:workspaces?|no-bail|continue|no-fail-fast|keep-going)(?:=.*)?)$/;
const RUNNER_CONFIG = /^(?:\.mocharc|(?:jest|vitest?)\.config|package\.json$)/;

/** For a run that fails only as it did before. */
export function gapsIn(check: Check, run: CheckRun): Finding[] {
  const { parsedCheck, command, root } = check;
  const gap = (message: string, remedy?: string): Finding[] => [{ kind: 'not-run', message, command: remedy }];
  const stages = stagesNotRun(command, root, run);
  if (stages.length > 0) {
    const names = stages.map(({ text }) => text).join(', ');
    const message = stages.every(({ isCertain }) => isCertain)
      ? l10n.t('An old failure came first, so this did not run: {0}', names)
      : l10n.t('An old failure came first, so this may not have run: {0}', names);
    return gap(message, stages.map((stage) => stage.command).join(' && '));
  }
  if (countFailing(run.report) > 0 && mayHaveStopped(check, run))
    return gap(
      l10n.t('The runner stopped at an old failure, so later tests may not have run.'),
      command === 'cargo test' ? 'cargo test --no-fail-fast' : undefined,
    );
  if (isStatic(parsedCheck) || countRun(run.report) > countFailing(run.report)) return [];
  return gap(l10n.t('No test was seen to pass, so the check shows nothing of this work.'));
}

function mayHaveStopped({ parsedCheck, command, root }: Check, { output, report }: CheckRun): boolean {
  const runners = runnersIn(parsedCheck);
  if ([...command.split(/\s+/), ...runners.flat()].some((word) => GOES_ON.test(word))) return false;
  if (SAYS_IT_STOPPED.test(output) || runners.flat().some((word) => STOPS_AT_FAILURE.test(word))) return true;
  // A shell script or a monorepo tool has more runners than the report shows.
  const packages = new Set(report?.tests.map((test) => test.package));
  if (runners.length > Math.max(report?.runners.length ?? 0, packages.size)) return true;
  const configs = fs.readdirSync(root).filter((file) => RUNNER_CONFIG.test(file));
  return configs.some((file) => /\bbail["']?\s*:\s*(?:true|[1-9])/.test(textAt(root, file)));
}
