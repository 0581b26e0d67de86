import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isWithin } from '../../base/absolute-paths.js';
import { Refusal } from '../../base/errors.js';
import { getOrCreate } from '../../base/maps.js';
import { decodeLines, looksBinary } from '../../text/decode.js';
import { isDependency } from './folder-kinds.js';
import { childOf, parentOf, pathWithin } from './paths.js';

export const TILLERIGNORE = '.tillerignore';

/** A folder named .env is a Python environment. */
const NAMES = `
.env
.env.*
*.env
.envrc
.dev.vars
!.env/
!.env*.example
!.env*.sample
!.env*.template
!.env*.dist
!.env*.defaults
!.env*.schema
!.env*.ts
!example.env
!sample.env
*.pem
*.key
*.p8
*.p12
*.pfx
*.jks
*.keystore
id_rsa
id_dsa
id_ecdsa
id_ed25519
.netrc
.pgpass
.pypirc
.git-credentials`;
const ALWAYS = rulesOf(NAMES.split('\n'));
/** `NAMES` without the exceptions, as one pattern. It rules out most names far more quickly. */
const MAYBE = new RegExp(
  `^(${NAMES.trim().replaceAll('.', '\\.').replaceAll('*', '.*').replaceAll('\n', '|')})$`,
  'is',
);

const SAMPLE_FOLDER = /(^|\/)(_*(tests?|fixtures?)_*|specs?|test-?data|examples?)\//i;
const IN_PACKAGE = /(^|\/)(node_modules|site-packages|Pods|vendor\/[^/]+)\/[^/]+\//;
const ENV_FILE = /(^|[./])env(rc)?(\.[^/]*)?$/i;

interface Rules {
  all: Ignore;
  /** The rules that name something inside a folder of installed packages. */
  ofPackages: Ignore;
}

interface FolderRules {
  folder: string;
  rules: Rules;
}

/** The paths that the file tools do not open. The user's .tillerignore files can add paths, but cannot remove any. */
export class SecretPaths {
  /** The rules of each folder and of those above it. */
  private readonly byFolder = new Map<string, FolderRules[]>();
  private readonly top: string;
  /** Leads from `top` to the root. */
  private readonly prefix: string;

  /** In a subfolder of a repository, the .tillerignore files above it count too, unless they list that very folder. */
  constructor(root: string) {
    const top = repositoryTop(root) ?? root;
    const folder = pathWithin(top, root) ?? '';
    const usesOuter = folder !== '' && !new SecretPaths(top).lists(folder, true);
    this.top = usesOuter ? top : root;
    this.prefix = usesOuter ? `${folder}/` : '';
  }

  has(file: string, isFolder = false): boolean {
    return (!isFolder && isAlwaysSecret(file)) || this.lists(file, isFolder);
  }

  /** Whether the model's replica lacks a file that git tracks, or holds a stand-in for it. */
  withholds(file: string): boolean {
    return needsStandIn(file, () => true) || this.lists(file, false);
  }

  /** Whether a .tillerignore names a path. */
  lists(file: string, isFolder: boolean, which: keyof Rules = 'all'): boolean {
    const applicable = file === '' ? [] : this.rulesFor(parentOf(this.prefix + file));
    if (applicable.length === 0) return false;
    const spelled = `${this.prefix}${file}${isFolder ? '/' : ''}`;
    return applicable.some(({ folder, rules }) => rules[which].ignores(spelled.slice(childOf(folder, '').length)));
  }

  /** An unreadable .tillerignore is an error, since treating it as empty would expose the paths that it lists. */
  private rulesFor(folder: string): FolderRules[] {
    return getOrCreate(this.byFolder, folder, () => {
      const outer = folder === '' ? [] : this.rulesFor(parentOf(folder));
      const file = path.join(this.top, folder, TILLERIGNORE);
      return fs.existsSync(file) ? [...outer, { folder, rules: readRules(file) }] : outer;
    });
  }
}

/** The .tillerignore files of a repository above one of its folders, as paths from that folder. */
export function outerRuleFiles(root: string): string[] {
  const names = (pathWithin(repositoryTop(root) ?? root, root) ?? '').split('/').filter(Boolean);
  const files = names.map((_, depth) => '../'.repeat(depth + 1) + TILLERIGNORE);
  return files.filter((file) => fs.existsSync(path.join(root, file)));
}

/** A repository that holds the whole home folder is no project. */
function repositoryTop(folder: string): string | undefined {
  if (path.dirname(folder) === folder || isWithin(folder, os.homedir())) return undefined;
  return fs.existsSync(path.join(folder, '.git')) ? folder : repositoryTop(path.dirname(folder));
}

function readRules(file: string): Rules {
  const text = decodeLines(fs.readFileSync(file));
  if (looksBinary(text)) throw new Refusal(`${file} is not text, so what it closes is unknown. Save it as UTF-8.`);
  // Each character that did not decode, as in a legacy encoding, stands for any.
  const lines = linesOf(text.replace(/\ufffd+/g, '*'));
  const namesPackage = (line: string): boolean => isDependency(parentOf(line.replace(/[/*\s]+$/, '')));
  return { all: rulesOf(lines), ofPackages: rulesOf(lines.filter(namesPackage)) };
}

/**
 * Whether a replica holds a stand-in for a file. The keys that come with a package, or are committed for tests, are public,
 * and a stand-in would break what uses them.
 */
export function needsStandIn(file: string, isTracked: (file: string) => boolean): boolean {
  if (!isAlwaysSecret(file) || path.basename(file) === 'debug.keystore') return false;
  if (IN_PACKAGE.test(file) && !ENV_FILE.test(file)) return false;
  return !(SAMPLE_FOLDER.test(file) && isTracked(file));
}

/** Whether a file that the model may read can hold a token among its settings. */
export function mayHoldLogins(file: string): boolean {
  return /(^|\/)(\.npmrc|\.yarnrc\.yml|\.?mcp\.json)$/.test(file);
}

export function isAlwaysSecret(file: string): boolean {
  const name = path.basename(file);
  return MAYBE.test(name) && ALWAYS.ignores(name);
}

/** Users write `./private`, `private\notes.md` or an indented line, which git would take for other names. Each such line counts in both readings. */
function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => {
    const meant = line
      .trim()
      .replace(/(?<=[^\\])\\(?=[\p{L}\p{N}_.]|\*\*|\*\.|$)/gu, '/')
      .replace(/^\.\//, '/');
    return [...new Set([line, meant, meant.normalize('NFC'), meant.normalize('NFD')])];
  });
}

function rulesOf(lines: string[]): Ignore {
  return ignore({ allowRelativePaths: true }).add(lines);
}
