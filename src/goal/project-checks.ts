import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';

export type CheckKind = 'test' | 'types' | 'lint' | 'build' | 'other';

/** A command of the project's that could decide a goal. */
export interface ProjectCheck {
  command: string;
  kind: CheckKind;
  /** Where it comes from: a script's text, or a file's name. */
  source: string;
}

const KIND_ORDER: CheckKind[] = ['test', 'types', 'lint', 'build', 'other'];
const SCRIPT_KINDS: [RegExp, CheckKind][] = [
  [/^(type-?check|check[-:]types|types|tsc|test:types)$/, 'types'],
  [/^tests?(:|$)/, 'test'],
  [/^(es)?lint(:|$)/, 'lint'],
  [/^(build|compile)(:|$)/, 'build'],
];
/** Scripts that never end, rewrite files, or act outside the project. */
const NOT_A_CHECK =
  /(^|[:-])(watch|fix|dev|start|serve|preview|clean|deploy|publish|release|install|prepare|version)($|[:-])/;
const LOCKFILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
const MARKERS: [file: string, Partial<Record<CheckKind, string>>][] = [
  ['Cargo.toml', { test: 'cargo test', types: 'cargo check', build: 'cargo build' }],
  ['go.mod', { test: 'go test ./...', lint: 'go vet ./...', build: 'go build ./...' }],
  ['pytest.ini', { test: 'pytest' }],
  ['pyproject.toml', { test: 'pytest' }],
];

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()).catch({}) });

/** The project's own checks, the likeliest first. */
export async function projectChecks(cwd: string): Promise<ProjectCheck[]> {
  const has = (file: string): boolean => fs.existsSync(path.join(cwd, file));
  const manager = Object.entries(LOCKFILES).find(([file]) => has(file))?.[1] ?? 'npm';
  const scripts = await readScripts(cwd);
  const isCheck = (name: string): boolean =>
    /^\w[\w:.-]*$/.test(name) && !NOT_A_CHECK.test(name) && !/^(pre(?!ttier)|post)/.test(name);

  const checks: ProjectCheck[] = Object.entries(scripts)
    .filter(([name]) => isCheck(name))
    .sort(([a], [b]) => Number(a.includes(':')) - Number(b.includes(':')))
    .map(([name, source]) => ({
      command: name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`,
      kind: SCRIPT_KINDS.find(([pattern]) => pattern.test(name))?.[1] ?? 'other',
      source,
    }));
  for (const [source, commands] of MARKERS.filter(([file]) => has(file))) {
    for (const kind of KIND_ORDER) {
      const command = commands[kind];
      if (command && !checks.some((check) => check.command === command)) checks.push({ command, kind, source });
    }
  }
  return checks.sort((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind));
}

/** A manifest that is missing or broken offers no scripts; the user can still name a command. */
async function readScripts(cwd: string): Promise<Record<string, string>> {
  try {
    const text = new TextDecoder().decode(await fs.promises.readFile(path.join(cwd, 'package.json')));
    return manifestSchema.parse(JSON.parse(text)).scripts;
  } catch {
    return {};
  }
}
