import path from 'node:path';
import rulesPrompt from '../../../prompts/layers/rules.md';
import { fill } from '../../text/template.js';
import type { MarkdownFile, ProjectFiles } from './project-files.js';

export const ALL_FILES = 'all files';
const MAX_FILE_CHARACTERS = 32_000;
const MAX_TOTAL_CHARACTERS = 96_000;
const MAX_IMPORT_DEPTH = 5;
const CODE = /^ *(```|~~~)[^]*?^ *\1|`[^`\n]*`/gm;
const IMPORT = /(?<=^|[\s(])@([^\s)]*[^\s).,;:!?])/g;

/** Puts rule files, and the files that they import, into the prompt's words. No text is written twice. */
export class RuleWriter {
  /** For each text that is written, its file and the scopes that it was given for. */
  private readonly written = new Map<string, { file: string; scopes: Set<string> }>();
  private readonly visited = new Set<string>();
  private room = MAX_TOTAL_CHARACTERS;

  constructor(private readonly project: ProjectFiles) {}

  /** Empty if all of it has been said before. `folder` is the one that the rule belongs to. */
  async write({ file, text }: MarkdownFile, scope: string, folder: string, depth = 0): Promise<string> {
    if (this.visited.has(`${scope}\n${file}`)) return '';
    this.visited.add(`${scope}\n${file}`);
    const imports =
      depth < MAX_IMPORT_DEPTH && /(\.mdc?|rules)$/i.test(file) ? await this.importsOf({ file, text }, folder) : [];
    // A file such as a CLAUDE.md that says just "@AGENTS.md" adds nothing of its own.
    const isOnlyImports = imports.length > 0 && text.replace(IMPORT, '').trim() === '';
    const blocks = isOnlyImports ? [] : [this.once({ file, text }, scope)];
    for (const imported of imports) blocks.push(await this.write(imported, scope, folder, depth + 1));
    return blocks.filter(Boolean).join('\n\n');
  }

  private once({ file, text }: MarkdownFile, scope: string): string {
    const key = text.replace(/\s+/g, ' ').trim();
    const first = this.written.get(key);
    if (!first) {
      this.written.set(key, { file, scopes: new Set([scope]) });
      return this.blockFor({ file, text }, scope);
    }
    if (first.scopes.has(scope) || first.scopes.has(ALL_FILES)) return '';
    first.scopes.add(scope);
    return `The rules from ${first.file} also hold for ${scope}.`;
  }

  private blockFor({ file, text }: MarkdownFile, scope: string): string {
    const shown = text.slice(0, Math.min(MAX_FILE_CHARACTERS, this.room)).toWellFormed();
    this.room -= shown.length;
    if (shown === '') return `More rules for ${scope} are in ${file}.`;
    const rest = shown.length < text.length ? `\n[The file goes on. Read the rest of ${file}.]` : '';
    return fill(rulesPrompt, { scope, path: file, text: shown + rest });
  }

  /** An `@` word that names no file which may be sent, such as a package's name, is just text. */
  private async importsOf({ file, text }: MarkdownFile, folder: string): Promise<MarkdownFile[]> {
    const names = new Set([...text.replace(CODE, '').matchAll(IMPORT)].map(([, name = '']) => name));
    const found: MarkdownFile[] = [];
    for (const name of [...names].filter((one) => !/^[~/]/.test(one))) {
      // Claude Code starts at the importing file, and Cursor at the project.
      for (const candidate of [path.posix.dirname(file), folder].map((from) => path.posix.join(from, name))) {
        const imported = await this.project.importedText(candidate);
        if (!imported) continue;
        found.push({ file: candidate, text: imported });
        break;
      }
    }
    return found;
  }
}
