import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { orUndefined } from '../../base/errors.js';
import { getOrCreate } from '../../base/maps.js';
import { platform } from '../../platform/platform.js';
import { ancestorsOf, childOf, isGitData, parentOf } from './paths.js';
import { nestedRepositoryAt, repositoryAt, type Repository } from './repository.js';
import { RuleSources } from './rule-sources.js';
import { unlessUnreadable } from './walk.js';

const PYTHON_OUTPUT = ['__pycache__/', '.venv/', '.pytest_cache/', '.mypy_cache/', '.ruff_cache/'];
/** Nobody reviews these, whether or not the project says so. */
const ALWAYS = ['node_modules/', ...PYTHON_OUTPUT, '.DS_Store'];
const COVERAGE_OUTPUT = ['coverage/', '.nyc_output/', '.coverage'];
const WITHOUT_GITIGNORE = ['venv/', '.tox/', '*.egg-info/', 'target/', '.gradle/', ...COVERAGE_OUTPUT];

interface Nested {
  /** Leads from the outer repository's top to this one's, and ends in '/'. */
  prefix: string;
  rules: IgnoreRules;
}

/**
 * What git would ignore in the user's workspace. The draft's own .gitignore files have no say. A nested repository has
 * its own rules, unless it is ignored as a whole.
 */
export class IgnoreRules {
  private readonly byFolder = new Map<string, Ignore | undefined>();
  private readonly folderVerdicts = new Map<string, boolean>();
  private readonly owners = new Map<string, Nested | undefined>();
  private readonly fallback: Ignore;

  constructor(
    workspace: string,
    readonly repository: Repository,
    readonly sources = new RuleSources(),
  ) {
    const { top, exclude = '.git/info/exclude', personalExclude } = repository;
    const hasGitignore = [top, workspace].some((folder) => fs.existsSync(path.join(folder, '.gitignore')));
    const config = process.env.XDG_CONFIG_HOME ?? path.join(os.homedir(), '.config');
    this.fallback = rulesOf([
      ...ALWAYS,
      ...(hasGitignore ? [] : WITHOUT_GITIGNORE),
      this.read(personalExclude ?? path.join(config, 'git', 'ignore')),
      this.read(path.resolve(workspace, exclude)),
    ]);
  }

  /** A tracked file, and a folder that holds one, is never ignored. */
  ignores(file: string, isFolder = false): boolean {
    const { tracked, prefix } = this.repository;
    if (file === '' || tracked.has(file)) return false;
    return isGitData(file) || this.isExcluded(prefix + file, isFolder);
  }

  /** Like `ignores`, for a path that starts at `root`, which is the workspace or the top of its repository. */
  ignoresFromTop(root: string, file: string, isFolder: boolean): boolean {
    const { top, prefix } = this.repository;
    if (root !== top) return this.ignores(file, isFolder);
    return file.startsWith(prefix)
      ? this.ignores(file.slice(prefix.length), isFolder)
      : this.isExcluded(file, isFolder);
  }

  private isExcluded(file: string, isFolder: boolean): boolean {
    // The workspace is never ignored as a whole, whatever the folders above it say.
    if (file === '' || this.repository.prefix.startsWith(`${file}/`)) return false;
    const owner = this.ownerOf(parentOf(file));
    if (owner) return owner.rules.ignores(file.slice(owner.prefix.length), isFolder);
    const decide = (): boolean =>
      this.isExcluded(parentOf(file), true) || this.isNamed(isFolder ? `${file}/` : file, file);
    return isFolder ? getOrCreate(this.folderVerdicts, file, decide) : decide();
  }

  /** The outermost nested repository that holds a folder. */
  private ownerOf(folder: string): Nested | undefined {
    const { top, prefix, personalExclude } = this.repository;
    if (folder === '' || prefix.startsWith(`${folder}/`)) return undefined;
    return getOrCreate(this.owners, folder, () => {
      const above = this.ownerOf(parentOf(folder));
      const isLookedAt = !above && !this.isExcluded(folder, true);
      const found = isLookedAt ? nestedRepositoryAt(path.join(top, folder), personalExclude) : undefined;
      if (!found) return above;
      this.sources.add(found.index);
      return { prefix: `${folder}/`, rules: new IgnoreRules(found.top, found, this.sources) };
    });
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
    return getOrCreate(this.byFolder, folder, () => {
      const file = path.join(this.repository.top, folder, '.gitignore');
      // Git does not follow a .gitignore that is a link.
      const isFile = unlessUnreadable(() => fs.lstatSync(file, { throwIfNoEntry: false }))?.isFile();
      const text = isFile ? this.read(file) : '';
      return text ? rulesOf([text]) : undefined;
    });
  }

  private read(file: string): string {
    this.sources.add(file);
    return readRules(file);
  }
}

export async function ignoreRulesAt(workspace: string): Promise<IgnoreRules> {
  return new IgnoreRules(workspace, await repositoryAt(workspace));
}

function rulesOf(texts: string[]): Ignore {
  return ignore({ ignorecase: platform.ignoresCase, allowRelativePaths: true }).add(texts.join('\n'));
}

/**
 * Reads as git does: only LF and CRLF end a line, a NUL ends a rule, and a file that cannot be read is an empty one. So
 * a file in UTF-16, or with lone CRs, hides nothing from review that git would show.
 */
function readRules(file: string): string {
  const bytes = orUndefined(() => fs.readFileSync(file));
  const lines = bytes ? `${new TextDecoder().decode(bytes)}\n`.split(/\r?\n/) : [];
  // The library would drop any white space at the end of a rule, and git drops only spaces.
  return lines.map((line) => line.replace(/\0.*/s, '').replace(/[^\S ](?= *$)/, '[$&]')).join('\n');
}
