import path from 'node:path';
import standingPrompt from '../../../prompts/compaction/standing.md';
import lessonsPrompt from '../../../prompts/layers/lessons.md';
import serversPrompt from '../../../prompts/layers/mcp-servers.md';
import nestedPrompt from '../../../prompts/layers/nested-rules.md';
import noEditorPrompt from '../../../prompts/layers/no-editor.md';
import foldersPrompt from '../../../prompts/layers/other-folders.md';
import rolesPrompt from '../../../prompts/layers/roles.md';
import changedPrompt from '../../../prompts/layers/rules-changed.md';
import type { ChangeSet } from '../../draft/changes/change-set.js';
import { ancestorsOf, pathWithin } from '../../draft/files/paths.js';
import { WindowFolders, type WindowFolder } from '../../draft/files/window-folders.js';
import type { Workspace } from '../../draft/files/workspace.js';
import type { Events, RecordedEvent } from '../../protocol/events/events.js';
import { abridged } from '../../text/abridge.js';
import { fill } from '../../text/template.js';
import { STANDING, type Briefing, type History } from '../history.js';
import { configurationOf, rulesIn } from './configuration.js';
import { describeEditor, overviewOf, type EditorContext } from './context.js';
import { ProjectFiles } from './project-files.js';

export type Note = Extract<RecordedEvent, { type: 'note' }> & { topic: string };

/** What a host adds to the prompt. Each is asked when the user has spoken, and is sent again only if it has changed. */
export interface PromptSources {
  editorContext?: () => EditorContext | undefined | Promise<EditorContext | undefined>;
  /** All the folders that the user has open, `cwd` among them. A path that means another of them is refused. */
  windowFolders?: (() => WindowFolder[]) | undefined;
  /** Besides those of the project's lessons file. */
  lessons?: () => string[] | Promise<string[]>;
  /** Follows the project's rules. */
  instructions?: string | undefined;
}

export interface PromptBuilderParts {
  root: string;
  workspace: Workspace;
  history: History;
  changes: ChangeSet;
  sources: PromptSources;
  events: Events;
  /** What higher parts need said again after a compaction, such as the goal. */
  reminders: () => string[];
  /** The names of the MCP servers that the model can use. */
  servers: () => string[];
  /** The lessons of the project that bear on the work. */
  lessons: (project: ProjectFiles) => Promise<string[]>;
  /** A line for each role of the user's that can be delegated to. */
  roles: (project: ProjectFiles) => Promise<string[]>;
  redact: (text: string) => string;
}

const FILE_TOOLS = new Set(['read', 'edit', 'write']);
const USER_EVENTS = new Set(['run-start', 'follow-up']);
const MAX_FILES_NAMED = 300;

/**
 * Keeps the model told of configuration, context and lessons. They start in the system prompt, which then stays fixed for
 * the server's cache: whatever is new later is added as a message.
 */
export class PromptBuilder {
  /** Folders that the model has been in. Their rules apply from then on. */
  private readonly folders = new Set<string>();
  private isDue = true;
  private hasNewFolder = false;

  constructor(private readonly parts: PromptBuilderParts) {}

  apply(event: RecordedEvent): void {
    const { root } = this.parts;
    if (USER_EVENTS.has(event.type)) this.isDue = true;
    if (event.type !== 'tool-start' || !FILE_TOOLS.has(event.name)) return;
    for (const folder of ancestorsOf(pathWithin(root, path.resolve(root, event.subject)) ?? '')) {
      this.hasNewFolder ||= !this.folders.has(folder);
      this.folders.add(folder);
    }
  }

  reset(): void {
    this.folders.clear();
  }

  async update({ hasUserSpoken }: { hasUserSpoken: boolean }): Promise<void> {
    const { history, events } = this.parts;
    const isDue = this.isDue || hasUserSpoken;
    if (!isDue && !this.hasNewFolder) return;
    this.isDue = this.hasNewFolder = false;
    const { briefing, notes } = await this.pending(isDue);
    if (!history.briefing) events.record({ type: 'briefing', ...briefing });
    for (const note of notes) events.record(note);
  }

  /** What the next request has besides the conversation so far. Nothing is logged. */
  async pending(asksHost = true): Promise<{ briefing: Briefing; notes: Note[] }> {
    const { root, workspace, history, sources, redact } = this.parts;
    const project = await ProjectFiles.open(root, workspace);
    const configuration = redact([await configurationOf(project), sources.instructions].filter(Boolean).join('\n\n'));
    const briefing = history.briefing ?? { configuration, context: overviewOf(project) };
    const notes: Omit<Note, 'type'>[] = [];

    if (configuration !== briefing.configuration || history.latestOn('rules'))
      notes.push({
        topic: 'rules',
        layer: 'configuration',
        text: fill(changedPrompt, { text: configuration || 'None.' }),
      });
    for (const folder of [...this.folders].filter((candidate) => project.shows(candidate, true))) {
      const rules = await rulesIn(project, folder, `the files in ${folder}/`);
      const text = rules && fill(nestedPrompt, { rules });
      if (text) notes.push({ topic: `rules in ${folder}`, layer: 'configuration', text, label: `${folder}/AGENTS.md` });
    }
    if (asksHost) notes.push(...(await this.hostsNotes(project)));

    const news = notes
      .map((note) => ({ ...note, text: redact(note.text) }))
      .filter(({ topic, text }) => history.latestOn(topic) !== text);
    return { briefing, notes: news.map((note) => ({ type: 'note', ...note })) };
  }

  /** After a compaction: what is changed, and what the work is for. */
  restate(): void {
    const { changes, reminders, events } = this.parts;
    const paths = changes
      .all()
      .map((change) => change.path)
      .sort();
    const files = abridged(paths, MAX_FILES_NAMED).join(', ') || 'no file';
    const text = [fill(standingPrompt, { files }), ...reminders()].join('\n\n');
    events.record({ type: 'note', topic: STANDING, layer: 'context', text });
  }

  private async hostsNotes(project: ProjectFiles): Promise<Omit<Note, 'type'>[]> {
    const { root, history, sources, servers, roles, lessons } = this.parts;
    const notes: Omit<Note, 'type'>[] = [];
    const editor = describeEditor((await sources.editorContext?.()) ?? {}, project);
    if (editor) notes.push({ topic: 'editor', layer: 'context', ...editor });
    else if (history.latestOn('editor')) notes.push({ topic: 'editor', layer: 'context', text: noEditorPrompt.trim() });

    const folders = new WindowFolders(root, sources.windowFolders);
    const others = folders.others.map((folder) => `- ${folder.name}, at ${folders.pathTo(folder)}`).join('\n');
    if (others || history.latestOn('folders')) {
      const text = fill(foldersPrompt, { own: folders.own.name, list: others || 'None.' });
      notes.push({ topic: 'folders', layer: 'context', text });
    }

    const names = servers().join(', ');
    if (names) notes.push({ topic: 'mcp', layer: 'configuration', text: fill(serversPrompt, { names }) });

    for (const [topic, layer, prompt, items] of [
      ['roles', 'configuration', rolesPrompt, await roles(project)],
      ['lessons', 'lessons', lessonsPrompt, [...(await lessons(project)), ...((await sources.lessons?.()) ?? [])]],
    ] as const) {
      const list = items.map((item) => `- ${item}`).join('\n');
      if (list || history.latestOn(topic)) notes.push({ topic, layer, text: fill(prompt, { list: list || 'None.' }) });
    }
    return notes;
  }
}
