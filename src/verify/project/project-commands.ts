import fs from 'node:fs';
import path from 'node:path';
import type { Project } from '../../exec/python/environment.js';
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
    const tools = parseCheck(command, project.cwd).commands.flatMap((tool) => spellingsOf(tool, project.cwd));
    const own = [written.replace(/ \.(\/\.\.\.)?$/, ''), written.replace(/^(npm|pnpm|yarn) test$/, '$1 run test')];
    return [
      { command, starts: takesOperands ? own : [written], takesOperands },
      { command, starts: tools, takesOperands: true },
    ];
  });
}

function spellingsOf(words: string[], cwd: string): string[] {
  const [program = ''] = words;
  const isTool = isRunner(words) || (isStatic({ commands: [words] }) && !/^(cd|echo)$/.test(program));
  if (!isTool) return [];
  if (/^(node|tsx)$/.test(program)) return [`${program} --test`];
  if (/^(pytest|unittest|mypy|ruff)$/.test(program))
    return ['', 'python -m ', 'python3 -m '].map((start) => start + program);
  // For a program that is not installed, npx would download one.
  return fs.existsSync(path.join(cwd, 'node_modules/.bin', program)) ? [`npx ${program}`, `pnpm exec ${program}`] : [];
}
