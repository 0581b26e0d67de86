import fs from 'node:fs';
import path from 'node:path';
import { unlessCode } from '../../base/errors.js';
import { newlineOf } from '../../draft/changes/lines.js';
import { readVersion } from '../../draft/files/disk.js';
import { isDependency } from '../../draft/files/folder-kinds.js';
import { IgnoreRules } from '../../draft/files/ignore-rules.js';
import { childOf, isGitData, pathWithin } from '../../draft/files/paths.js';
import { repositoryAt, type Repository } from '../../draft/files/repository.js';
import { SecretPaths } from '../../draft/files/secret-paths.js';
import { TextFile } from '../../draft/files/text/text-file.js';
import { unlessUnreadable } from '../../draft/files/walk.js';
import type { Workspace } from '../../draft/files/workspace.js';

export interface MarkdownFile {
  file: string;
  text: string;
}

const MARKDOWN = /\.mdc?$|(^|\/)\.(cursor|cline)rules$/i;
const MAX_SAMPLED_FOLDERS = 40;
const MAX_SAMPLED_ENTRIES = 100;

/** Reads the user's files for the prompt. It never reads the draft, or the model could write its own rules. */
export class ProjectFiles {
  readonly ignoreRules: IgnoreRules;
  private readonly secretPaths: SecretPaths;

  static async open(root: string, workspace: Workspace): Promise<ProjectFiles> {
    return new ProjectFiles(root, workspace, await repositoryAt(root));
  }

  private constructor(
    readonly root: string,
    private readonly workspace: Workspace,
    readonly repository: Repository,
  ) {
    this.ignoreRules = new IgnoreRules(root, repository);
    this.secretPaths = new SecretPaths(root);
  }

  /** Whether the prompt may mention this path. */
  isVisible(file: string, isFolder = false): boolean {
    return !this.ignoreRules.ignores(file, isFolder) && !this.secretPaths.has(file, isFolder);
  }

  /** A link is followed only to Markdown in the repository, so that a cloned project cannot have a secret sent. */
  text(file: string): Promise<string | undefined> {
    return this.read(file, () => false);
  }

  /** Besides Markdown, rules may import any file of the workspace that is neither ignored nor secret. */
  importedText(file: string): Promise<string | undefined> {
    return this.read(file, (inWorkspace) => this.isVisible(inWorkspace));
  }

  private async read(file: string, isAllowed: (inWorkspace: string) => boolean): Promise<string | undefined> {
    const { root, workspace, repository } = this;
    const real = this.realPath(file);
    const [inRepository, inWorkspace] = real ? [pathWithin(repository.top, real), pathWithin(root, real)] : [];
    if (inRepository === undefined || isGitData(inRepository)) return undefined;
    if (!MARKDOWN.test(inRepository) && (inWorkspace === undefined || !isAllowed(inWorkspace))) return undefined;
    const isSecret =
      inWorkspace === undefined ? new SecretPaths(repository.top).has(inRepository) : this.secretPaths.has(inWorkspace);
    if (isSecret || (!file.startsWith('../') && this.secretPaths.has(file))) return undefined;
    const version = await (
      inWorkspace === undefined ? readVersion(repository.top, inRepository) : workspace.read(inWorkspace)
    ).catch(() => undefined);
    if (!version || !newlineOf(version.bytes)) return undefined;
    const { text } = new TextFile(version.bytes, await workspace.encodingOf(inWorkspace ?? file));
    // The first line keeps its indent, or the rest of an indented list would seem nested in its first item.
    return text
      .replaceAll('\r', '\n')
      .replace(/^\s*\n/, '')
      .trimEnd();
  }

  async markdownIn(folders: string[]): Promise<MarkdownFile[]> {
    const found: MarkdownFile[] = [];
    for (const file of folders.flatMap((folder) => this.entriesOf(folder).map(({ name }) => `${folder}/${name}`))) {
      const text = await this.text(file);
      if (text) found.push({ file, text });
    }
    return found;
  }

  entriesOf(folder: string): fs.Dirent[] {
    const entries = unlessUnreadable(() => fs.readdirSync(path.join(this.root, folder), { withFileTypes: true })) ?? [];
    return entries.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  }

  /** Enough of the visible files to tell what kind of project this is, the nearest to the top first. */
  filesNearTop(): string[] {
    const files: string[] = [];
    const folders = [''];
    for (const folder of folders) {
      for (const entry of this.entriesOf(folder).slice(0, MAX_SAMPLED_ENTRIES)) {
        const file = childOf(folder, entry.name);
        if (entry.name.startsWith('.') || isDependency(`${file}/`)) continue;
        if (!entry.isDirectory()) files.push(file);
        else if (folders.length < MAX_SAMPLED_FOLDERS && this.isVisible(file, true)) folders.push(file);
      }
    }
    return files;
  }

  private realPath(file: string): string | undefined {
    const resolve = (): string => fs.realpathSync.native(path.join(this.root, file));
    return unlessCode(['ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'], () => unlessUnreadable(resolve));
  }
}
