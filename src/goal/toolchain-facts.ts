import fs from 'node:fs';
import path from 'node:path';
import type { AgentContext } from '../runtime/agent-context.js';
import { packageManagerOf } from '../verify/check/scripts.js';
import { projectChecks, type CheckKind } from '../verify/project/project-checks.js';

const NAMES: [CheckKind, string][] = [
  ['test', 'Test command'],
  ['types', 'Type check'],
  ['lint', 'Lint'],
  ['build', 'Build'],
];
/** Only where a language has several. */
const PYTHON_MANAGERS = { 'uv.lock': 'uv', 'poetry.lock': 'poetry', 'pdm.lock': 'pdm', 'Pipfile.lock': 'pipenv' };
const MAX_COMMAND_CHARACTERS = 200;

/** Lines for the prompt: the project's package manager, and its likeliest command of each kind. */
export function describeToolchain({ cwd, python }: Pick<AgentContext, 'cwd' | 'python'>): string[] {
  const has = (file: string): boolean => fs.existsSync(path.join(cwd, file));
  const managers = [
    ...(has('package.json') ? [packageManagerOf(cwd)] : []),
    ...Object.entries(PYTHON_MANAGERS).flatMap(([file, name]) => (has(file) ? name : [])),
  ];
  const checks = projectChecks({ cwd, python }).filter(({ command }) => command.length <= MAX_COMMAND_CHARACTERS);
  return [
    ...(managers.length > 0 ? [`Package manager: ${managers.join(', ')}`] : []),
    ...NAMES.flatMap(([kind, name]) => {
      const check = checks.find((candidate) => candidate.kind === kind);
      return check ? `${name}: ${check.command}` : [];
    }),
  ];
}
