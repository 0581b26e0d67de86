import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { extentOf, repositoryAt } from '../draft/files/repository.js';
import { isAlwaysSecret, SecretPaths } from '../draft/files/secret-paths.js';
import { unlessUnreadable } from '../draft/files/walk.js';
import { fileThread, inFileThread } from '../draft/thread/connect.js';
import { gitSecrets } from '../exec/git-config.js';
import { loginFiles } from '../guard/secret-logins.js';
import type { Secrets } from '../guard/secrets.js';
import type { ModelRouter } from '../model/router.js';
import { secretsInCode, secretsInSettings, secretsInText, secretsOfAnyLengthIn } from '../secrets/secret-values.js';
import { withStandIns } from '../secrets/stand-ins.js';
import { WORKSPACE_MCP_FILES, type Home } from '../store/home.js';
import { decodeLines, looksBinary } from '../text/decode.js';
import { valuesInFiles, valuesInPaths } from './tracked-values.js';
import { UnusedTokens } from './unused-tokens.js';

const MAX_FILES = 500;
const MAX_FILE_BYTES = 256 * 1024;
/** The limit on values from files in .tillerignore, which may be tables of ids that crowd out real secrets. */
const MAX_LISTED_VALUES = 2000;
const FIRST_SEARCH_MS = 1000;
/** Settings files in the workspace that the model can read, and that may hold a login. */
const READABLE = ['.npmrc', '.yarnrc.yml', ...WORKSPACE_MCP_FILES];
const CODE = /\.([cm]?[jt]sx?|py|rb|php|go|rs|java|kt|swift|cs|cc?|cpp|h|vue|svelte)$/;
const GENERATED = /[.-]lock(\.json|\.yaml)?$|\.(map|svg|snap|sum)$/;

/** Finds a session's secrets, and keeps up with the user's changes to the files that hold them. */
export class SecretScan {
  private readonly stamps = new Map<string, string>();
  private search: Promise<unknown> | undefined;
  private nestedFiles: string[] = [];
  private listedValues = 0;
  private secretFiles: string[] = [];
  private settingsFiles: string[] = [];
  /** The values that have been sought in the tracked files, and the search that is under way. */
  private readonly searchedValues = new Set<string>();
  private publicValueSearch = Promise.resolve();
  private readonly tokens: UnusedTokens;

  constructor(
    private readonly home: Home,
    private readonly secrets: Secrets,
    private readonly router: ModelRouter,
  ) {
    this.tokens = new UnusedTokens(home.workspace, () => secrets.secretVariables());
    // The file thread starts while the rest of the session is built.
    fileThread();
  }

  /** The workspace is searched while the model thinks. Only the first search is waited for, and not for long. */
  async begin(signal: AbortSignal): Promise<void> {
    const isFirst = this.search === undefined;
    this.tokens.searchAgain();
    const place = { workspace: this.home.workspace, store: this.home.top };
    this.search = Promise.all([
      inFileThread('findSecretFiles', place, signal).then((files) => void (this.nestedFiles = files)),
      gitSecrets(place.workspace).then((values) => this.secrets.add(values)),
    ]);
    // `settle` reports a failed search to the code that needs the secrets.
    const searched = this.search.catch(() => undefined);
    // The prompt needs this next, and git can answer while the thread starts.
    if (isFirst) repositoryAt(place.workspace).catch(() => undefined);
    const late = sleep(FIRST_SEARCH_MS, undefined, { ref: false });
    if (isFirst) await Promise.race([searched, late]);
    await this.read().catch(() => undefined);
    await Promise.race([this.publicValueSearch, late]);
  }

  /** Resolves when all that a tool or a check could show is known. */
  async settle(): Promise<void> {
    await this.search;
    await this.read();
    await this.publicValueSearch;
  }

  /** Whether a check gets anything that the model's commands do not: a real secret, or a file of .tillerignore. */
  hasProjectSecrets(madeUpVariables: string[]): boolean {
    const options = this.secrets.standInOptions();
    const hasStandIns = (file: string, find?: (text: string) => string[]): boolean => {
      const bytes = bytesOf(file);
      return bytes !== undefined && withStandIns(bytes, options, find) !== bytes;
    };
    return (
      this.secrets.secretVariables().some((name) => !madeUpVariables.includes(name)) ||
      this.secretFiles.some((file) => !isAlwaysSecret(file) || hasStandIns(file)) ||
      this.settingsFiles.some((file) => hasStandIns(file, secretsInSettings))
    );
  }

  unusedTokens(command: string): Promise<string[]> {
    return this.tokens.for(command);
  }

  redact(text: string): string {
    return this.secrets.redact(text);
  }

  seal(command: string): string {
    return this.secrets.seal(command);
  }

  reveal(command: string): string {
    return this.secrets.reveal(command);
  }

  unseal(text: string): string {
    return this.secrets.unseal(text);
  }

  /** Reads the top of the workspace, and the files that have been found below it. */
  async read(): Promise<void> {
    const { secrets, router } = this;
    const root = this.home.workspace;
    secrets.addProviderKeys(await router.keys());
    const secretPaths = new SecretPaths(root);
    const atTop = fs
      .readdirSync(root)
      .filter((name) => secretPaths.has(name))
      .map((name) => path.join(root, name));
    const files = [...new Set([...atTop, ...this.nestedFiles])].filter((file) => !isSettings(file));
    this.secretFiles = files;
    this.settingsFiles = [...READABLE.map((name) => path.join(root, name)), ...this.nestedFiles.filter(isSettings)];
    for (const file of files.filter(isAlwaysSecret).slice(0, MAX_FILES))
      secrets.add(secretsOfAnyLengthIn(this.textIfChanged(file)));
    for (const file of files.filter((name) => !isAlwaysSecret(name) && !GENERATED.test(name)).slice(0, MAX_FILES)) {
      const found = (CODE.test(file) ? secretsInCode : secretsInText)(this.textIfChanged(file));
      const values = found.slice(0, MAX_LISTED_VALUES - this.listedValues);
      this.listedValues += values.length;
      secrets.add(values);
    }
    for (const file of [...this.settingsFiles.slice(0, MAX_FILES), path.join(root, '.git/config')])
      secrets.add(secretsInSettings(this.textIfChanged(file)));
    for (const { file, find } of loginFiles()) secrets.add(find(this.textIfChanged(file)));
    await this.sortOutPublicValues();
  }

  /** Finds values that are public. Files are searched in the background, and a value is secret until found. */
  private async sortOutPublicValues(): Promise<void> {
    const { secrets, home, searchedValues } = this;
    if (secrets.values.every((value) => searchedValues.has(value))) return;
    const { root } = extentOf(home.workspace, await repositoryAt(home.workspace), home.top);
    const repository = await repositoryAt(root);
    const values = secrets.values.filter((value) => !searchedValues.has(value));
    for (const value of values) searchedValues.add(value);
    secrets.makePublic(valuesInPaths(values, root, repository));

    const secretPaths = new SecretPaths(root);
    const isSource = (file: string): boolean => secretPaths.has(file) || isSettings(file);
    this.publicValueSearch = this.publicValueSearch
      .then(async () => secrets.makePublic(await valuesInFiles(values, root, repository, isSource)))
      .catch(() => undefined);
  }

  private textIfChanged(file: string): string {
    const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
    const stamp = [stats?.ctimeMs, stats?.size].join();
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES || this.stamps.get(file) === stamp) return '';
    this.stamps.set(file, stamp);
    const text = unlessUnreadable(() => decodeLines(fs.readFileSync(file))) ?? '';
    return looksBinary(text) ? '' : text;
  }
}

function isSettings(file: string): boolean {
  return READABLE.some((name) => path.basename(name) === path.basename(file));
}

function bytesOf(file: string): Buffer | undefined {
  const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? unlessUnreadable(() => fs.readFileSync(file)) : undefined;
}
