// The kept lessons: the items of the lists in one Markdown file, which is the user's to edit.

import preamble from '../../prompts/lessons-file.md';
import { Refusal } from '../base/errors.js';
import { TextFile } from '../draft/files/text/text-file.js';
import type { Workspace } from '../draft/files/workspace.js';
import { LESSONS_FILE } from '../store/home.js';

export interface Lesson {
  text: string;
  /** The lesson is under the heading "Always", so it goes before lessons that only seem relevant. */
  isAlways: boolean;
}

const SPACE = String.raw`[ \t\u00a0\u3000]`;
const FRONT_MATTER = String.raw`(?<![^])---\n\w[\w-]*:[^]*?\n---$`;
const MARKER = String.raw`(?:[-*+•]|\d+[.)])`;
/** As in Markdown, an item goes on with what is nested in it, and with plain lines that follow it directly. */
const NESTED = String.raw`(?:\n[ \t]*)*\n\k<indent>(?: {2}| ?\t)[ \t]*\S.*`;
const WRAPPED = String.raw`\n(?![ \t]*(?:${MARKER}(?:\s|$)|#|<!--|>|[-*_=~\x60]{3}))[ \t]*\S.*`;
const BLOCK = new RegExp(
  [
    FRONT_MATTER,
    String.raw`^ {0,3}(?<hashes>#{1,6})${SPACE}+(?<heading>.*)`,
    String.raw`<!--[^]*?-->`,
    String.raw`^(?<fence>\x60{3}|~{3})[^]*?^\k<fence>`,
    String.raw`^ {0,3}(?:[-*] +){2,}[-*] *$`,
    // Markdown would take a list that is indented further for code, which nobody means here.
    String.raw`^(?<indent>[ \t]*)${MARKER}${SPACE}+(?<item>.*(?:${NESTED}|${WRAPPED})*)\n?`,
    String.raw`^(?<title>\S.*)\n(?<underline>=+|--+) *$`,
  ].join('|'),
  'gm',
);
const ALWAYS = /^\P{L}*(always|始终|总是)\P{L}*$/iu;

export function lessonsIn(markdown: string): Lesson[] {
  const lessons = new Map<string, Lesson>();
  /** The level of the heading "Always", while its section lasts. */
  let always: number | undefined;
  for (const { groups: { hashes, underline, title, heading = title, item } = {} } of markdown.matchAll(BLOCK)) {
    const level = hashes?.length ?? (underline?.startsWith('=') ? 1 : 2);
    if (heading !== undefined && level <= (always ?? Infinity)) always = ALWAYS.test(heading) ? level : undefined;
    const text = oneLine(item ?? '');
    if (text && !lessons.has(text)) lessons.set(text, { text, isAlways: always !== undefined });
  }
  return [...lessons.values()];
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function keepLesson(text: string, workspace: Workspace): Promise<void> {
  return rewrite(workspace, (markdown) => {
    if (lessonsIn(markdown).some((lesson) => lesson.text === text)) return markdown;
    const start = `${(markdown.trim() ? markdown : preamble).trimEnd()}\n`;
    const added = `${start}${/(^|\n)#.*\n$/.test(start) ? '\n' : ''}- ${text}\n`;
    const under = (hashes: string): string => `${start}\n${hashes} When relevant\n\n- ${text}\n`;
    return [added, under('##')].find((candidate) => !lessonsIn(candidate).at(-1)?.isAlways) ?? under('#');
  });
}

export function removeLesson(text: string, workspace: Workspace): Promise<void> {
  return rewrite(workspace, (markdown) =>
    markdown.replace(BLOCK, (block) => (lessonsIn(block)[0]?.text === text ? '' : block)),
  );
}

/** Every other byte of the file stays as it is. */
async function rewrite(workspace: Workspace, change: (markdown: string) => string): Promise<void> {
  const seen = await workspace.read(LESSONS_FILE);
  if (seen?.type === 'link') throw new Refusal(`${LESSONS_FILE} is a link. Edit the file that it leads to.`);
  const file = new TextFile(seen?.bytes ?? Buffer.alloc(0), await workspace.encodingOf(LESSONS_FILE));
  const text = change(file.text);
  if (text !== file.text)
    await workspace.write(LESSONS_FILE, { type: 'file', ...seen, bytes: file.withText(text) }, seen);
}
