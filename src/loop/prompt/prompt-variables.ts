// The variables of VS Code's prompt files and of Claude Code's commands.
import path from 'node:path';
import { truncateAttachment } from '../../protocol/events/attachments.js';
import type { EditorContext } from './context.js';
import type { ProjectFiles } from './project-files.js';

const VARIABLE = /\$ARGUMENTS\[(\d)\]|\$(\d)(?![.,]?\d)|\$ARGUMENTS|\$\{input(?::[^}]*)?\}|\$\{(\w+)\}/g;
const WORD = /"([^"]*)"|'([^']*)'|\S+/g;

/** Fills a prompt's variables in one pass, so that a value stays text. Typed words that no variable takes go at the end. */
export function expandPrompt(body: string, typed: string, values = new Map<string, string>()): string {
  const words = [...typed.matchAll(WORD)];
  // A command that has $0 counts its words from 0.
  const first = /\$0(?![.,]?\d)/.test(body) ? 0 : 1;
  const taken = new Set<number>();
  const expanded = body.replace(VARIABLE, (whole: string, index?: string, number?: string, name?: string) => {
    if (name !== undefined) return values.get(name) ?? whole;
    if (index === undefined && number === undefined) {
      for (const at of words.keys()) taken.add(at);
      return typed;
    }
    const at = index === undefined ? Number(number) - first : Number(index);
    const [word = whole, inDouble, inSingle] = words[at] ?? [];
    taken.add(at);
    return inDouble ?? inSingle ?? word;
  });
  const rest = taken.size === 0 ? typed : words.flatMap(([word], at) => (taken.has(at) ? [] : word)).join(' ');
  return `${expanded}\n\n${rest}`.trim();
}

/** Paths of files are relative, as the tools take them. No text of an ignored or secret file is given. */
export function editorVariables({ openFile, selection }: EditorContext, project: ProjectFiles): Map<string, string> {
  const isShown = openFile !== undefined && selection !== undefined && project.isVisible(openFile);
  const selected = isShown ? truncateAttachment(selection.text) : '[no selection]';
  const { dir, base, name, ext } = path.posix.parse(openFile ?? '');
  const ofFile = {
    file: openFile,
    relativeFile: openFile,
    fileDirname: dir || '.',
    fileBasename: base,
    fileBasenameNoExtension: name,
    fileExtname: ext,
  };
  return new Map([
    ['selection', selected],
    ['selectedText', selected],
    ['workspaceFolder', project.root],
    ['workspaceFolderBasename', path.basename(project.root)],
    ...Object.entries(ofFile).map(([key, value = '']): [string, string] => [key, openFile ? value : '[no open file]']),
  ]);
}
