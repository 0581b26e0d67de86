// Messages that users keep as Markdown files, and send by name.
import fs from 'node:fs';
import path from 'node:path';
import { unlessUnreadable } from '../../draft/files/walk.js';
import { decode } from '../../text/decode.js';
import { withLineFeeds } from '../../text/line-ends.js';
import { parseFrontMatter } from './front-matter.js';
import type { MarkdownFile, ProjectFiles } from './project-files.js';

export interface PromptFile {
  name: string;
  description: string;
  body: string;
}

const PROJECT_FOLDERS = ['.tiller/prompts', '.github/prompts', '.claude/commands'];

/** The user's files come before the project's. Of two files with one name, the first wins. */
export async function promptFilesOf(usersFolder: string, project: ProjectFiles | undefined): Promise<PromptFile[]> {
  const prompts = new Map<string, PromptFile>();
  const texts = [
    // The editor keeps its agents and instructions in that folder too.
    ...usersMarkdown(usersFolder).filter(({ file }) => file.endsWith('.prompt.md')),
    ...((await project?.markdownIn(PROJECT_FOLDERS)) ?? []),
  ];
  for (const { file, text } of texts) {
    const name = path
      .basename(file)
      .replace(/(\.prompt)?\.md$/i, '')
      .replace(/\s+/g, '-');
    const { description, body } = parseFrontMatter(text);
    if (body && !prompts.has(name)) prompts.set(name, { name, description, body });
  }
  return [...prompts.values()];
}

/** The Markdown files in a folder of the user's own. */
export function usersMarkdown(folder: string): MarkdownFile[] {
  return (unlessUnreadable(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((entry) => !entry.isDirectory() && /\.md$/i.test(entry.name))
    .map(({ name }) => {
      const file = path.join(folder, name);
      const text = unlessUnreadable(() => decode(fs.readFileSync(file))) ?? '';
      return { file, text: withLineFeeds(text).trim() };
    });
}
