import path from 'node:path';
import standingPrompt from '../../../prompts/compaction/standing.md';
import nestedPrompt from '../../../prompts/layers/nested-rules.md';
import noEditorPrompt from '../../../prompts/layers/no-editor.md';
import foldersPrompt from '../../../prompts/layers/other-folders.md';
import changedPrompt from '../../../prompts/layers/rules-changed.md';
import type { ChangeSet } from '../../draft/changes/change-set.js';
import { ancestorsOf, pathWithin } from '../../draft/files/paths.js';
import { WindowFolders, type WindowFolder } from '../../draft/files/window-folders.js';
import type { Workspace } from '../../draft/files/workspace.js';
import type { PromptLayer, RecordedEvent } from '../../protocol/events/events.js';
import { abridged } from '../../text/abridge.js';
import { fill } from '../../text/template.js';
import type { ToolRegistry } from '../../tools/tool.js';
import type { AgentLog } from '../agent-log.js';
import { STANDING, type Briefing } from '../history.js';
import { configurationOf } from './configuration.js';
import { describeEditor, overviewOf, type EditorContext } from './context.js';
import { describeBranch, describeUncommitted } from './git-state.js';
import { ProjectFiles } from './project-files.js';

export type Note = Extract<RecordedEvent, { type: 'note' }> & { topic: string };

/** What a host adds to the prompt. Each source is read after a user's message, and resent only if changed. */
export interface PromptSources {
  editorContext?: () => EditorContext | undefined | Promise<EditorContext | undefined>;
  /** All the folders that the user has open, `cwd` among them. A path that means another of them is refused. */
  windowFolders?: (() => WindowFolder[]) | undefined;
  /** Lessons to add to the project's lessons file. */
  lessons?: () => string[] | Promise<string[]>;
  /** Follows the project's rules. */
  instructions?: string | undefined;
}

/** Something that the model should know for the rest of the conversation. It is sent again whenever its text changes. */
export interface ContextNote {
  topic: string;
  layer: PromptLayer;
  text: string;
  label?: string;
  /** The text says only that there is nothing. It is sent only to replace an earlier note on the topic. */
  isEmpty?: boolean;
}

/** What a feature adds to the prompt. */
export interface PromptContributor {
  /** Lines for the system prompt that save the model a turn of finding out. Called once, before the first request. */
  facts?: () => string[] | Promise<string[]>;
  /** Called after each message of the user's. */
  context?: (project: ProjectFiles) => ContextNote[] | Promise<ContextNote[]>;
  /** What the model must still know after a compaction, such as the goal. */
  reminders?: () => string[];
}

interface Dependencies {
  root: string;
  workspace: Workspace;
  log: AgentLog;
  changes: ChangeSet;
  tools: ToolRegistry;
  sources: PromptSources;
  contributors: PromptContributor[];
  redact: (text: string) => string;
}

const USER_EVENTS = new Set(['run-start', 'follow-up']);
const MAX_FILES_NAMED = 300;

/**
 * Keeps the model told of configuration, context and lessons. They start in the system prompt, which then stays fixed for
 * the server's cache: whatever is new later is added as a message.
 */
export class PromptBuilder {
  /** Files that the model has read or changed. Their rules apply from then on. */
  private readonly files = new Set<string>();
  private isDue = true;
  private hasNewFile = false;

  constructor(private readonly deps: Dependencies) {}

  apply(event: RecordedEvent): void {
    const { root, tools } = this.deps;
    if (USER_EVENTS.has(event.type)) this.isDue = true;
    if (event.type !== 'tool-start' || !tools.get(event.name)?.paths) return;
    // Format 1 has no paths, and the subject of its file tools is one.
    const files = (event.paths ?? [event.subject]).map((file) => pathWithin(root, path.resolve(root, file)) ?? '');
    for (const file of files.filter(Boolean)) {
      this.hasNewFile ||= !this.files.has(file);
      this.files.add(file);
    }
  }

  reset(): void {
    this.files.clear();
  }

  async update({ hasUserSpoken }: { hasUserSpoken: boolean }): Promise<void> {
    const { log } = this.deps;
    const isDue = this.isDue || hasUserSpoken;
    if (!isDue && !this.hasNewFile) return;
    this.isDue = this.hasNewFile = false;
    const { briefing, notes } = await this.pending(isDue);
    if (!log.history.briefing) log.record({ type: 'briefing', ...briefing });
    for (const note of notes) log.record(note);
  }

  /** What the next request has besides the conversation so far. Nothing is logged. */
  async pending(asksHost = true): Promise<{ briefing: Briefing; notes: Note[] }> {
    const { root, workspace, log, sources, redact } = this.deps;
    const { history } = log;
    const project = await ProjectFiles.open(root, workspace);
    const files = [...this.files];
    const folders = [...new Set(files.flatMap((file) => ancestorsOf(file)))];
    const [{ general, particular }, branch, facts] = await Promise.all([
      configurationOf(project, { files, folders }),
      asksHost || !history.briefing ? describeBranch(project) : undefined,
      history.briefing ? [] : this.factsOf(project),
    ]);
    const configuration = redact([general, sources.instructions].filter(Boolean).join('\n\n'));
    const briefing = history.briefing ?? {
      configuration,
      context: redact(`${[branch, ...facts].filter(Boolean).join('\n')}\n\n${overviewOf(project)}`.trim()),
    };
    const changed = fill(changedPrompt, { text: configuration || 'None.' });
    const isEmpty = configuration === briefing.configuration;
    const notes: ContextNote[] = [{ topic: 'rules', layer: 'configuration', text: changed, isEmpty }];
    for (const { path: file, text: rules } of particular)
      notes.push({
        topic: `rules in ${file}`,
        layer: 'configuration',
        text: fill(nestedPrompt, { rules }),
        label: file,
      });
    if (branch)
      notes.push({
        topic: 'branch',
        layer: 'context',
        text: branch,
        isEmpty: briefing.context.startsWith(`${branch}\n`),
      });
    if (asksHost) notes.push(...(await this.contextNotes(project)));

    return { briefing, notes: this.changedAmong(notes) };
  }

  /** For an external agent, which reads the project's rules itself: only what the host and the contributors add. */
  async updateContext(): Promise<void> {
    const { root, workspace, log } = this.deps;
    const notes = await this.contextNotes(await ProjectFiles.open(root, workspace));
    for (const note of this.changedAmong(notes)) log.record(note);
  }

  /** After a compaction, tells the model again which files are changed and what the work is for. */
  restate(): void {
    const { changes, contributors, log } = this.deps;
    const paths = changes
      .all()
      .map((change) => change.path)
      .sort();
    const files = abridged(paths, MAX_FILES_NAMED).join(', ') || 'no file';
    const text = [fill(standingPrompt, { files }), ...contributors.flatMap((one) => one.reminders?.() ?? [])].join(
      '\n\n',
    );
    log.record({ type: 'note', topic: STANDING, layer: 'context', text });
  }

  private changedAmong(notes: ContextNote[]): Note[] {
    const { log, redact } = this.deps;
    return notes
      .flatMap(({ isEmpty, ...note }) => (isEmpty && !log.history.latestOn(note.topic) ? [] : note))
      .map((note): Note => ({ type: 'note', ...note, text: redact(note.text) }))
      .filter(({ topic, text }) => log.history.latestOn(topic) !== text);
  }

  private async factsOf(project: ProjectFiles): Promise<(string | undefined)[]> {
    const others = this.deps.contributors.map(async (contributor) => contributor.facts?.());
    return (await Promise.all([describeUncommitted(project), ...others])).flat();
  }

  private async contextNotes(project: ProjectFiles): Promise<ContextNote[]> {
    const { root, sources, contributors } = this.deps;
    const editor = describeEditor((await sources.editorContext?.()) ?? {}, project);
    const folders = new WindowFolders(root, sources.windowFolders);
    const others = folders.others.map((folder) => `${folder.name}, at ${folders.pathTo(folder)}`);
    const notes: ContextNote[] = [
      { topic: 'editor', layer: 'context', ...(editor ?? { text: noEditorPrompt.trim(), isEmpty: true }) },
      { topic: 'folders', layer: 'context', ...listed(foldersPrompt, others, { own: folders.own.name }) },
    ];
    for (const contributor of contributors) notes.push(...((await contributor.context?.(project)) ?? []));
    return notes;
  }
}

/** The text of a note whose prompt has a `{{list}}`. */
export function listed(prompt: string, items: string[], values = {}): Pick<ContextNote, 'text' | 'isEmpty'> {
  const list = items.map((item) => `- ${item}`).join('\n');
  return { text: fill(prompt, { ...values, list: list || 'None.' }), isEmpty: items.length === 0 };
}
