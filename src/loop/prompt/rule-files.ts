// Where agents keep a project's rules, and when each kind of file applies.
import { childOf } from '../../draft/files/paths.js';
import { itemsOf, parseFrontMatter } from './front-matter.js';
import type { ProjectFiles } from './project-files.js';

export interface RuleFile {
  path: string;
  text: string;
  /** Always, to the files that match some globs, or when the model finds that a description fits. */
  applies: 'always' | { globs: string[] } | { description: string };
}

interface RuleFolder {
  path: string;
  names: RegExp;
  /** The field of the front matter that has the globs. */
  field: string;
  /** Whether a file without globs always applies. */
  appliesByDefault: boolean;
}

const FILES = [
  ...['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md'],
  ...['.github/copilot-instructions.md', '.cursorrules', '.clinerules'],
];
const FOLDERS: RuleFolder[] = [
  { path: '.github/instructions', names: /\.instructions\.md$/i, field: 'applyTo', appliesByDefault: false },
  { path: '.cursor/rules', names: /\.mdc?$/i, field: 'globs', appliesByDefault: false },
  { path: '.claude/rules', names: /\.md$/i, field: 'paths', appliesByDefault: true },
  { path: '.clinerules', names: /\.md$/i, field: 'paths', appliesByDefault: true },
];
/** Cline keeps its prompt files among its rules. */
const NOT_RULES = /^\.clinerules\/(workflows|hooks|skills)$/;
const EVERY_FILE = /^(\*\*\/)?\*\*?$/;
const MAX_DEPTH = 4;

/** The rule files that belong to one folder of the project. */
export async function ruleFilesIn(project: ProjectFiles, folder: string): Promise<RuleFile[]> {
  const rules: RuleFile[] = [];
  for (const path of FILES.map((name) => childOf(folder, name))) {
    const text = await project.text(path);
    if (text) rules.push({ path, text, applies: 'always' });
  }
  for (const kind of FOLDERS) {
    for (const path of filesBelow(project, childOf(folder, kind.path)).filter((file) => kind.names.test(file))) {
      const rule = ruleIn(path, (await project.text(path)) ?? '', kind);
      if (rule?.text) rules.push(rule);
    }
  }
  return rules;
}

/** Undefined for a rule that only the user attaches, by hand. */
function ruleIn(path: string, whole: string, kind: RuleFolder): RuleFile | undefined {
  const { body: text, description, field } = parseFrontMatter(whole);
  const globs = itemsOf(field(kind.field));
  const isAlways =
    String(field('alwaysApply')) === 'true' ||
    globs.some((glob) => EVERY_FILE.test(glob)) ||
    (globs.length === 0 && kind.appliesByDefault);
  if (isAlways) return { path, text, applies: 'always' };
  if (globs.length > 0) return { path, text, applies: { globs } };
  return field('description') ? { path, text, applies: { description } } : undefined;
}

function filesBelow(project: ProjectFiles, folder: string, depth = 0): string[] {
  return project.entriesOf(folder).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (!entry.isDirectory()) return path;
    return depth < MAX_DEPTH && !NOT_RULES.test(path) ? filesBelow(project, path, depth + 1) : [];
  });
}
