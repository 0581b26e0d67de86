// The prompt's second layer: the project's rules and skills.
import rulesPrompt from '../../../prompts/layers/rules.md';
import skillsPrompt from '../../../prompts/layers/skills.md';
import { childOf } from '../../draft/files/paths.js';
import { fill } from '../../text/template.js';
import { parseFrontMatter } from './front-matter.js';
import type { ProjectFiles } from './project-files.js';

const RULES_FILE = 'AGENTS.md';
const MAX_RULES_CHARACTERS = 32_000;
const SKILL_FOLDERS = ['.agents/skills', '.github/skills', '.claude/skills'];
const MAX_SKILLS = 50;

/** The rules from the top of the repository down to the workspace, and a line for each skill. */
export async function configurationOf(project: ProjectFiles): Promise<string> {
  const depth = project.repository.prefix.split('/').length - 1;
  const folders = Array.from({ length: depth + 1 }, (_, level) => '../'.repeat(depth - level).slice(0, -1));
  const rules = await Promise.all(folders.map((folder) => rulesIn(project, folder, 'all files')));
  return [...rules, await skillsOf(project)].filter(Boolean).join('\n\n');
}

export async function rulesIn(project: ProjectFiles, folder: string, scope: string): Promise<string | undefined> {
  const path = childOf(folder, RULES_FILE);
  const whole = await project.text(path);
  if (!whole) return undefined;
  const rest = whole.length > MAX_RULES_CHARACTERS ? `\n[The file goes on. Read the rest of ${path}.]` : '';
  return fill(rulesPrompt, { scope, path, text: whole.slice(0, MAX_RULES_CHARACTERS).toWellFormed() + rest });
}

/** Lists only the skills' descriptions. The model reads a skill when it needs the skill. */
async function skillsOf(project: ProjectFiles): Promise<string | undefined> {
  const skills = new Map<string, string>();
  for (const folder of SKILL_FOLDERS) {
    for (const { name } of project.entriesOf(folder)) {
      const path = `${folder}/${name}/SKILL.md`;
      const text = skills.has(name) || skills.size === MAX_SKILLS ? undefined : await project.text(path);
      if (text) skills.set(name, `- ${path}: ${parseFrontMatter(text).description}`);
    }
  }
  return skills.size > 0 ? fill(skillsPrompt, { list: [...skills.values()].join('\n') }) : undefined;
}
