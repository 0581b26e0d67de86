import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { git } from '../exec/git.js';
import { ancestorsOf, childOf, isGitData, parentOf } from './paths.js';

/** Nobody reviews these, whether or not the project says so. */
const ALWAYS = [
  'node_modules/',
  '__pycache__/',
  '.venv/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.DS_Store',
];
const WITHOUT_GITIGNORE = [
  'venv/',
  '.tox/',
  '*.egg-info/',
  'target/',
  '.gradle/',
  'coverage/',
  '.nyc_output/',
  '.coverage',
];

/** What git would ignore in the user's workspace. The draft's own .gitignore files have no say. */
export class IgnoreRules {
  private readonly byFolder = new Map<string, Ignore | undefined>();
  private readonly folderVerdicts = new Map<string, boolean>();

  /** Rules are read from `top`, the repository's root; `prefix` leads from there to the workspace. */
  private constructor(
    private readonly top: string,
    private readonly prefix: string,
    private readonly fallback: Ignore,
    private readonly tracked: ReadonlySet<string>,
  ) {}

  static async load(workspace: string): Promise<IgnoreRules> {
    const [repository, personal, files] = await Promise.all([
      git(workspace, 'rev-parse', '--show-toplevel', '--git-path', 'info/exclude', '--show-prefix'),
      git(workspace, 'config', '--path', 'core.excludesFile'),
      git(workspace, 'ls-files', '-z'),
    ]);
    // A repository that tracks nothing here, such as one of dotfiles in the home folder, is not this project's.
    const [top = workspace, exclude, prefix = ''] = (files ? repository?.split('\n') : undefined) ?? [];
    const hasGitignore = [top, workspace].some((folder) => fs.existsSync(path.join(folder, '.gitignore')));
    const fallback = rulesOf([
      ...ALWAYS,
      ...(hasGitignore ? [] : WITHOUT_GITIGNORE),
      readRules(
        personal ?? path.join(process.env.XDG_CONFIG_HOME ?? path.join(os.homedir(), '.config'), 'git', 'ignore'),
      ),
      readRules(path.resolve(workspace, exclude ?? '.git/info/exclude')),
    ]);

    const tracked = new Set<string>();
    for (const file of files?.split('\0') ?? []) {
      for (let entry = file; entry !== '' && !tracked.has(entry); entry = parentOf(entry)) tracked.add(entry);
    }
    return new IgnoreRules(top, prefix, fallback, tracked);
  }

  /** A tracked file, and a folder that holds one, is never ignored. */
  ignores(file: string, isFolder = false): boolean {
    if (file === '' || this.tracked.has(file)) return false;
    return isGitData(file) || this.isExcluded(this.prefix + file, isFolder);
  }

  private isExcluded(file: string, isFolder: boolean): boolean {
    if (file.length <= this.prefix.length) return false;
    const known = isFolder ? this.folderVerdicts.get(file) : undefined;
    const verdict =
      known ?? (this.isExcluded(parentOf(file), true) || this.isNamed(isFolder ? `${file}/` : file, file));
    if (isFolder) this.folderVerdicts.set(file, verdict);
    return verdict;
  }

  /** The nearest .gitignore with a matching rule decides. */
  private isNamed(spelled: string, file: string): boolean {
    for (const folder of ['', ...ancestorsOf(file)].reverse()) {
      const result = this.rulesIn(folder)?.test(spelled.slice(childOf(folder, '').length));
      if (result?.ignored || result?.unignored) return result.ignored;
    }
    return this.fallback.ignores(spelled);
  }

  private rulesIn(folder: string): Ignore | undefined {
    if (!this.byFolder.has(folder)) {
      const text = readRules(path.join(this.top, folder, '.gitignore'));
      this.byFolder.set(folder, text ? rulesOf([text]) : undefined);
    }
    return this.byFolder.get(folder);
  }
}

function rulesOf(texts: string[]): Ignore {
  return ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true }).add(texts.join('\n'));
}

/** Like git, takes a file that cannot be read for an empty one. */
function readRules(file: string): string {
  try {
    return new TextDecoder().decode(fs.readFileSync(file));
  } catch {
    return '';
  }
}
