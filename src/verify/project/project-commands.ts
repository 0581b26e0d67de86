import fs from 'node:fs';
import path from 'node:path';
import { pythonEnvironment, type Project } from '../../exec/python/environment.js';
import { commandsIn } from '../../exec/shell-syntax.js';
import type { ProjectCommand } from '../../guard/project-commands.js';
import { isRunner, isStatic, parseCheck } from '../check/parse-check.js';
import { projectChecks } from './project-checks.js';

const RUNS_TASKS = /^(?:make|\S*mvnw?|\S*gradlew?)(?:\.\w+)? /;

/** The project's test, type check, lint and build commands, and the ways in which a model runs their tools by themselves. */
export function projectCommandsOf(project: Project): ProjectCommand[] {
  const checks = projectChecks(project).filter(({ kind }) => kind !== 'other');
  return checks.flatMap(({ command, source }) => {
    const [words = [], ...others] = commandsIn(command);
    // A part of a task's chain is no command of the project's by itself.
    if (others.length > 0) return [];
    const written = words.join(' ');
    const takesOperands = !RUNS_TASKS.test(written) && !source.startsWith('tasks.json');
    const tools = parseCheck(command, project.cwd).commands.flatMap((tool) => spellingsOf(tool, project));
    const own = [
      written.replace(/ \.(\/\.\.\.)?$/, ''),
      written.replace(/^(npm|pnpm|yarn) test$/, '$1 run test'),
      written.replace(/^npm test$/, 'npm t'),
    ];
    return [
      { command, starts: takesOperands ? own : [written], takesOperands },
      { command, starts: tools, takesOperands: true },
    ];
  });
}

function spellingsOf(words: string[], project: Project): string[] {
  const { cwd } = project;
  const [program = ''] = words;
  const isTool = isRunner(words) || (isStatic({ commands: [words] }) && !/^(cd|echo)$/.test(program));
  if (!isTool) return [];
  if (/^(node|tsx)$/.test(program)) return [`${program} --test`];
  if (/^(pytest|unittest|mypy|ruff)$/.test(program)) {
    const interpreter = pythonEnvironment(project)?.interpreter;
    const folder = interpreter && path.relative(cwd, path.dirname(interpreter)).replaceAll(path.sep, '/');
    const folders = folder ? ['', `${folder}/`, `./${folder}/`] : [''];
    return folders.flatMap((from) => ['', 'python -m ', 'python3 -m '].map((start) => from + start + program));
  }
  // For a program that is not installed, npx would download one.
  if (!fs.existsSync(path.join(cwd, 'node_modules/.bin', program))) return [];
  return ['npx ', 'pnpm exec ', 'node_modules/.bin/', './node_modules/.bin/'].map((start) => start + program);
}
