// The prompt's second layer: the project's rules and skills.
import path from 'node:path';
import optionalPrompt from '../../../prompts/layers/optional-rules.md';
import skillsPrompt from '../../../prompts/layers/skills.md';
import { isBelow } from '../../draft/files/paths.js';
import { fill } from '../../text/template.js';
import { globMatcher } from '../../tools/files/glob.js';
import { parseFrontMatter } from './front-matter.js';
import type { ProjectFiles } from './project-files.js';
import { ruleFilesIn, type RuleFile } from './rule-files.js';
import { ALL_FILES, RuleWriter } from './rule-writer.js';

export interface Configuration {
  /** The rules for all files, from the top of the repository down to the workspace, and a line for each skill. */
  general: string;
  /** The rules for only some files, one item for each rule file that the model has come to. */
  particular: { path: string; text: string }[];
}

const SKILL_FOLDERS = ['.agents/skills', '.github/skills', '.claude/skills'];
const MAX_SKILLS = 50;

/** `visited` has the files that the model has read or changed, and their folders. */
export async function configurationOf(
  project: ProjectFiles,
  visited: { files: string[]; folders: string[] },
): Promise<Configuration> {
  const depth = project.repository.prefix.split('/').length - 1;
  const tops = Array.from({ length: depth + 1 }, (_, level) => '../'.repeat(depth - level).slice(0, -1));
  const rules: (RuleFile & { folder: string })[] = [];
  for (const folder of [...tops, ...visited.folders.filter((one) => project.isVisible(one, true))])
    rules.push(...(await ruleFilesIn(project, folder)).map((rule) => ({ ...rule, folder })));

  const writer = new RuleWriter(project);
  const general: string[] = [];
  const optional: string[] = [];
  for (const { path: file, text, applies, folder } of rules.filter((rule) => tops.includes(rule.folder))) {
    if (applies === 'always') general.push(await writer.write({ file, text }, ALL_FILES, folder));
    else if ('description' in applies) optional.push(`- ${file}: ${applies.description}`);
  }
  if (optional.length > 0) general.push(fill(optionalPrompt, { list: optional.slice(0, MAX_SKILLS).join('\n') }));

  const particular: Configuration['particular'] = [];
  for (const { path: file, text, applies, folder } of rules) {
    const isTop = tops.includes(folder);
    const inFolder = visited.files
      .filter((one) => isTop || isBelow(folder, one))
      .map((one) =>
        path.relative(path.resolve(project.root, folder), path.resolve(project.root, one)).replaceAll(path.sep, '/'),
      );
    let scope: string | undefined;
    if (applies === 'always') scope = isTop ? undefined : `the files in ${folder}/`;
    else if ('globs' in applies && applies.globs.some((glob) => inFolder.some(globMatcher(glob))))
      scope = `the files that match ${applies.globs.join(', ')}`;
    const written = scope && (await writer.write({ file, text }, scope, folder));
    if (written) particular.push({ path: file, text: written });
  }
  return { general: [...general, await skillsOf(project)].filter(Boolean).join('\n\n'), particular };
}

/** Lists only the skills' descriptions. The model reads a skill when it needs the skill. */
async function skillsOf(project: ProjectFiles): Promise<string | undefined> {
  const skills = new Map<string, string>();
  for (const folder of SKILL_FOLDERS) {
    for (const { name } of project.entriesOf(folder)) {
      const file = `${folder}/${name}/SKILL.md`;
      const text = skills.has(name) || skills.size === MAX_SKILLS ? undefined : await project.text(file);
      if (text) skills.set(name, `- ${file}: ${parseFrontMatter(text).description}`);
    }
  }
  return skills.size > 0 ? fill(skillsPrompt, { list: [...skills.values()].join('\n') }) : undefined;
}
