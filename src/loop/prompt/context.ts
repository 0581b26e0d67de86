// The prompt's third layer: the workspace, and what the user is looking at.
import editorPrompt from '../../../prompts/layers/editor.md';
import workspacePrompt from '../../../prompts/layers/workspace.md';
import { childOf } from '../../draft/files/paths.js';
import { abridged } from '../../text/abridge.js';
import { fill } from '../../text/template.js';
import { shortened } from '../history.js';
import type { ProjectFiles } from './project-files.js';

/** Paths are relative to the workspace, and lines are counted from 1. */
export interface EditorContext {
  openFile?: string;
  selection?: { firstLine: number; lastLine: number; text: string };
  problems?: { path: string; line: number; message: string }[];
}

const MAX_ENTRIES = 60;
const MAX_SELECTION_CHARACTERS = 6000;
export const MAX_PROBLEMS = 10;
const MAX_PROBLEM_CHARACTERS = 300;

/** As many whole levels of the tree as fit, which saves a small project's first turn. */
export function overviewOf(project: ProjectFiles): string {
  const inside = (folder: string): string[] =>
    project.entriesOf(folder).flatMap((entry) => {
      const file = childOf(folder, entry.name);
      return !project.isVisible(file, entry.isDirectory()) ? [] : entry.isDirectory() ? `${file}/` : file;
    });
  let entries = inside('');
  while (entries.length <= MAX_ENTRIES && entries.some((entry) => entry.endsWith('/'))) {
    const deeper = entries.flatMap((entry) => (entry.endsWith('/') ? inside(entry.slice(0, -1)) : entry));
    if (deeper.length > MAX_ENTRIES) break;
    entries = deeper;
  }
  return fill(workspacePrompt, { entries: abridged(entries, MAX_ENTRIES).join('\n') || 'There are none yet.' });
}

/** The text for the model and a label for the user. Of an ignored or secret file, only the name is sent. */
export function describeEditor(
  { openFile, selection, problems = [] }: EditorContext,
  project: ProjectFiles,
): { text: string; label: string } | undefined {
  const selected = openFile && project.isVisible(openFile) ? selection : undefined;
  const place = selected ? `${openFile}:${selected.firstLine}-${selected.lastLine}` : openFile;
  const lines = problems
    .filter((problem) => project.isVisible(problem.path))
    .slice(0, MAX_PROBLEMS)
    .map(
      ({ path: file, line, message }) =>
        `- ${file}:${line}: ${message.replace(/\s+/g, ' ').slice(0, MAX_PROBLEM_CHARACTERS)}`,
    );
  const parts = [
    openFile && `Open file: ${openFile}`,
    selected &&
      `Selected, at ${place}:\n<selection>\n${shortened(selected.text, MAX_SELECTION_CHARACTERS)}\n</selection>`,
    lines.length > 0 && `Problems in their files, which lack your pending changes:\n${lines.join('\n')}`,
  ].filter(Boolean);
  if (parts.length === 0) return undefined;
  return {
    text: fill(editorPrompt, { text: parts.join('\n') }).toWellFormed(),
    label: place ?? problems[0]?.path ?? '',
  };
}
