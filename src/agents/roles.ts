// A role is data: instructions, some tools and perhaps a model. Tiller's own are files like the user's.

import path from 'node:path';
import * as l10n from '@vscode/l10n';
import compare from '../../prompts/roles/compare.md';
import execute from '../../prompts/roles/execute.md';
import explore from '../../prompts/roles/explore.md';
import monitor from '../../prompts/roles/monitor.md';
import plan from '../../prompts/roles/plan.md';
import verify from '../../prompts/roles/verify.md';
import { withoutFrontMatter } from '../loop/prompt/front-matter.js';
import type { MarkdownFile, ProjectFiles } from '../loop/prompt/project-files.js';
import { usersMarkdown } from '../loop/prompt/prompt-files.js';
import type { ModelRouter } from '../model/router.js';
import type { Events } from '../protocol/events/events.js';

export interface AgentRole {
  name: string;
  description: string;
  instructions: string;
  /** Absent for all that an agent can have. */
  tools?: string[] | undefined;
  /** The name of one of the router's models. With any other, the router chooses. */
  model?: string | undefined;
}

export interface RoleParts {
  usersFolder: string;
  router: ModelRouter;
  /** The names of the tools that an agent can have. */
  tools: () => string[];
  events: Events;
}

const BUILT_IN = { execute, explore, plan, verify, compare, monitor };
export type BuiltInRole = keyof typeof BUILT_IN;

export const ROLE_FOLDER = '.tiller/agents';
/** These are written for other products, so a tool or model that Tiller lacks is no fault in them. */
const OTHERS_FOLDERS = ['.github/agents', '.claude/agents'];
const OTHERS_TOOLS = new Map(
  Object.entries({
    grep: 'search',
    glob: 'list',
    ls: 'list',
    bash: 'shell',
    execute: 'shell',
    multiedit: 'edit',
    webfetch: 'fetch',
    web: 'fetch',
  }),
);
const NOT_FOR_DELEGATION = ['verify', 'compare', 'monitor'];
const READING_TOOLS = ['read', 'search', 'list', 'fetch'];
const MAX_OWN_ROLES = 30;

export function builtInRole(name: BuiltInRole): AgentRole {
  return roleIn({ file: name, text: BUILT_IN[name] });
}

export function onlyReads({ tools }: AgentRole): boolean {
  return tools?.every((tool) => READING_TOOLS.includes(tool)) ?? false;
}

/** Only the user's own folder can replace a built-in role, since a project must not choose its own reviewer. */
export class Roles {
  private fromFiles = new Map<string, AgentRole>();
  private readonly told = new Set<string>();

  constructor(private readonly parts: RoleParts) {}

  /** Reads the files again. Of two with one name, the user's counts. */
  async load(project: ProjectFiles): Promise<void> {
    const roles = new Map<string, AgentRole>();
    const sources = [
      ['user', usersMarkdown(this.parts.usersFolder)],
      ['project', await project.markdownIn([ROLE_FOLDER])],
      ['others', await project.markdownIn(OTHERS_FOLDERS)],
    ] as const;
    for (const [source, files] of sources) {
      for (const file of files) {
        const role = roleIn(file);
        const isTaken = source !== 'user' && Object.hasOwn(BUILT_IN, role.name);
        if (source !== 'others') this.warn(file.file, this.faultsOf(role, isTaken));
        if (role.instructions && !isTaken && !roles.has(role.name)) roles.set(role.name, role);
      }
    }
    this.fromFiles = roles;
  }

  get(name: BuiltInRole): AgentRole {
    return this.fromFiles.get(name) ?? builtInRole(name);
  }

  /** Those that Tiller does not bring. */
  get own(): AgentRole[] {
    return [...this.fromFiles.values()].filter(({ name }) => !Object.hasOwn(BUILT_IN, name)).slice(0, MAX_OWN_ROLES);
  }

  get forDelegation(): AgentRole[] {
    const names = (Object.keys(BUILT_IN) as BuiltInRole[]).filter((name) => !NOT_FOR_DELEGATION.includes(name));
    return [...names.map((name) => this.get(name)), ...this.own];
  }

  private faultsOf({ name, instructions, tools = [], model }: AgentRole, isTaken: boolean): string[] {
    if (isTaken) return [l10n.t('A project cannot replace the role {0}, so it is left out.', name)];
    if (!instructions) return [l10n.t('It has no instructions, so it is left out.')];
    const known = this.parts.tools();
    const unknown = tools.filter((tool) => !known.includes(tool));
    return [
      ...(unknown.length > 0
        ? [l10n.t('An agent cannot have {0}. The tools are: {1}.', unknown.join(', '), known.join(', '))]
        : []),
      ...(model && !this.parts.router.find(model)
        ? [l10n.t('No model named {0} is set up, so the usual one stands in.', model)]
        : []),
    ];
  }

  private warn(file: string, faults: string[]): void {
    const message = `${file}: ${faults.join(' ')}`;
    if (faults.length === 0 || this.told.has(message)) return;
    this.told.add(message);
    this.parts.events.record({ type: 'warning', warning: { kind: 'role-file', message } });
  }
}

function roleIn({ file, text }: MarkdownFile): AgentRole {
  const { description, body, field } = withoutFrontMatter(text);
  const [tools, model] = [field('tools'), field('model')];
  // A list that cannot be read gives no tool, and never all of them.
  const listed =
    tools === undefined
      ? undefined
      : (JSON.stringify(tools)
          .toLowerCase()
          .match(/[\w/-]+/g) ?? []);
  return {
    name: path
      .basename(file)
      .replace(/(\.agent)?\.md$/i, '')
      .replace(/\s+/g, '-')
      .toLowerCase(),
    description,
    instructions: body,
    tools: listed && [...new Set(listed.map((tool) => OTHERS_TOOLS.get(tool) ?? tool))],
    model: typeof model === 'string' ? model.trim() : undefined,
  };
}
