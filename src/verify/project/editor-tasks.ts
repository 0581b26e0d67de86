import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { textAt } from '../../draft/files/project-text.js';
import { platform } from '../../platform/platform.js';
import { EDITOR_NAMES } from '../../platform/types.js';
import { taskCommandLine } from './task-line.js';

interface EditorTask {
  label: string;
  command: string;
  /** 'test', 'build' or empty. */
  group: string;
}

const word = z.union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)]);
const taskSchema = z.object({
  type: z.enum(['shell', 'process']).default('process'),
  label: z.string(),
  command: word,
  args: z.array(word).default([]),
  group: z.union([z.string(), z.object({ kind: z.string() }).transform(({ kind }) => kind)]).default(''),
  options: z.object({ cwd: z.string().optional(), env: z.undefined().optional() }).default({}),
  isBackground: z.literal(false).optional(),
});
const fields = z.record(z.string(), z.unknown()).catch({});
const fileSchema = z.object({ tasks: z.array(fields) }).catch({ tasks: [] });

/** The tasks in .vscode/tasks.json that are a plain command which ends, and need nothing of the editor. */
export function editorTasks(cwd: string): EditorTask[] {
  const { tasks } = fileSchema.parse(parse(textAt(cwd, '.vscode/tasks.json')));
  return tasks.flatMap((given) => {
    const { data: task } = taskSchema.safeParse({ ...given, ...fields.parse(given[EDITOR_NAMES[platform.name]]) });
    if (!task) return [];
    const command = taskCommandLine({ ...task, isShell: task.type === 'shell', cwd: task.options.cwd }, cwd);
    return command === undefined ? [] : { label: task.label, command, group: task.group };
  });
}
