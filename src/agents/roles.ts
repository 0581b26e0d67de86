// A role is data: instructions, some tools and perhaps a model. Tiller's own are files like the user's.

import path from 'node:path';
import * as l10n from '@vscode/l10n';
import compare from '../../prompts/roles/compare.md';
import execute from '../../prompts/roles/execute.md';
import explore from '../../prompts/roles/explore.md';
import monitor from '../../prompts/roles/monitor.md';
import plan from '../../prompts/roles/plan.md';
import verify from '../../prompts/roles/verify.md';
import { parseFrontMatter } from '../loop/prompt/front-matter.js';
import type { MarkdownFile, ProjectFiles } from '../loop/prompt/project-files.js';
import { usersMarkdown } from '../loop/prompt/prompt-files.js';
import type { ModelRouter } from '../model/router.js';
import type { Events } from '../protocol/events/events.js';
import { warner } from '../runtime/warnings.js';
import type { Tool } from '../tools/tool.js';
import { toolsOfRole } from './role-tools.js';

export interface AgentRole {
  name: string;
  description: string;
  instructions: string;
  /** Absent for all that an agent can have. */
  tools?: string[] | undefined;
  /** The name of one of the router's models. With any other, the router chooses. */
  model?: string | undefined;
}

interface Dependencies {
  usersFolder: string;
  router: ModelRouter;
  /** The tools that a sub-agent can have. */
  tools: Tool[];
  events: Events;
}

const BUILT_IN = { execute, explore, plan, verify, compare, monitor };
export type BuiltInRole = keyof typeof BUILT_IN;

export const ROLE_FOLDER = '.tiller/agents';
const EDITOR_FOLDER = '.github/agents';
/** These are written for other products, so a tool or model that Tiller lacks is no error in them. */
const OTHERS_FOLDERS = [EDITOR_FOLDER, '.claude/agents'];
const NOT_FOR_DELEGATION = ['verify', 'compare', 'monitor'];
const MAX_OWN_ROLES = 30;

export function builtInRole(name: BuiltInRole): AgentRole {
  return roleIn({ file: name, text: BUILT_IN[name] });
}

/** Only the user's own folder can replace a built-in role, since a project must not choose its own reviewer. */
export class Roles {
  private fromFiles = new Map<string, AgentRole>();
  private readonly warnOnce: (messages: string[]) => void;

  constructor(private readonly deps: Dependencies) {
    this.warnOnce = warner('role-file', deps.events);
  }

  /** Reads the files again. Of two roles with one name, the user's counts. */
  async load(project: ProjectFiles): Promise<void> {
    const roles = new Map<string, AgentRole>();
    const sources = [
      ['user', usersMarkdown(this.deps.usersFolder)],
      ['project', await project.markdownIn([ROLE_FOLDER])],
      ['others', await project.markdownIn(OTHERS_FOLDERS)],
    ] as const;
    for (const [source, files] of sources) {
      for (const file of files) {
        const role = roleIn(file, this.deps.tools);
        const isTaken = source !== 'user' && Object.hasOwn(BUILT_IN, role.name);
        const errors = source === 'others' ? [] : this.errorsIn(role, isTaken);
        if (errors.length > 0) this.warnOnce([`${file.file}: ${errors.join(' ')}`]);
        if (role.instructions && !isTaken && !roles.has(role.name)) roles.set(role.name, role);
      }
    }
    this.fromFiles = roles;
  }

  get(name: BuiltInRole): AgentRole {
    return this.fromFiles.get(name) ?? builtInRole(name);
  }

  /** The roles that Tiller does not bring. */
  get own(): AgentRole[] {
    return [...this.fromFiles.values()].filter(({ name }) => !Object.hasOwn(BUILT_IN, name)).slice(0, MAX_OWN_ROLES);
  }

  get forDelegation(): AgentRole[] {
    const names = (Object.keys(BUILT_IN) as BuiltInRole[]).filter((name) => !NOT_FOR_DELEGATION.includes(name));
    return [...names.map((name) => this.get(name)), ...this.own];
  }

  onlyReads({ tools }: AgentRole): boolean {
    // A name that is no tool of Tiller's, such as VS Code's `problems`, gives the role nothing.
    return tools?.every((name) => this.deps.tools.every((tool) => tool.name !== name || tool.isReadOnly)) ?? false;
  }

  private errorsIn({ name, instructions, tools = [], model }: AgentRole, isTaken: boolean): string[] {
    if (isTaken) return [l10n.t('A project cannot replace the role {0}, so it is left out.', name)];
    if (!instructions) return [l10n.t('It has no instructions, so it is left out.')];
    const known = this.deps.tools.map((tool) => tool.name);
    const unknown = tools.filter((tool) => !known.includes(tool));
    return [
      ...(unknown.length > 0
        ? [l10n.t('An agent cannot have {0}. The tools are: {1}.', unknown.join(', '), known.join(', '))]
        : []),
      ...(model && !this.deps.router.find(model)
        ? [l10n.t('No model named {0} is set up, so the usual one stands in.', model)]
        : []),
    ];
  }
}

function roleIn({ file, text }: MarkdownFile, known: Tool[] = []): AgentRole {
  const { description, body, field } = parseFrontMatter(text);
  const model = field('model');
  return {
    name: path
      .basename(file)
      .replace(/(\.agent)?\.md$/i, '')
      .replace(/\s+/g, '-')
      .toLowerCase(),
    description,
    instructions: body,
    tools: toolsOfRole(field, known, file.startsWith(EDITOR_FOLDER)),
    model: typeof model === 'string' ? model.trim() : undefined,
  };
}
