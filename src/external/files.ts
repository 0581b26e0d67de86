// The files that an external agent reads and writes through the protocol.
import type * as acp from '@agentclientprotocol/sdk';
import changedPrompt from '../../prompts/external/files-changed.md';
import redactedPrompt from '../../prompts/redacted.md';
import { Refusal } from '../base/errors.js';
import { splitLines } from '../draft/changes/lines.js';
import type { AgentProcess } from '../draft/commands/agent-process.js';
import type { OpenFile } from '../draft/files/open-file.js';
import { withLineFeeds } from '../draft/files/text/text-file.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { hasMarker, REDACTED } from '../secrets/secret-markers.js';
import { fill } from '../text/template.js';
import type { ReplicaExchange } from './replica-exchange.js';

/** The agent reads and writes the draft as Tiller's own tools do: no secret path, and no secret value. */
export class ProtocolFiles {
  /** The files as the agent last read them. Its write is merged with what the user has changed since. */
  private readonly lastRead = new Map<string, OpenFile>();
  /** The files in which such a merge has kept lines that the agent has not read. Another write would remove those. */
  private readonly merged = new Set<string>();

  constructor(
    private readonly context: AgentContext,
    private readonly process: AgentProcess,
    private readonly exchange: ReplicaExchange,
    private readonly signal: AbortSignal,
  ) {}

  async read({ path, line, limit }: acp.ReadTextFileRequest): Promise<acp.ReadTextFileResponse> {
    const { scan } = this.context.services;
    const file = await this.open(path, 'read');
    if (!file.exists) throw new Refusal(`Resource not found: there is no file ${file.path} (ENOENT).`);
    this.lastRead.set(file.path, file);
    this.merged.delete(file.path);
    await scan.settle();
    const start = Math.max(0, (line ?? 1) - 1);
    return {
      content: splitLines(scan.redact(file.text))
        .slice(start, limit ? start + limit : undefined)
        .join(''),
    };
  }

  /** The file keeps its encoding and its line ends. */
  async write({ path, content }: acp.WriteTextFileRequest): Promise<void> {
    const current = await this.open(path, 'write');
    if (this.merged.has(current.path)) throw new Refusal(fill(changedPrompt, { files: current.path }).trim());
    const file = this.lastRead.get(current.path) ?? current;
    this.lastRead.delete(file.path);
    if (hasMarker(content) && !hasMarker(file.text)) throw new Refusal(fill(redactedPrompt, { marker: REDACTED }));
    await (await file.prepare(withLineFeeds(this.process.forUser(content)))).stage();
    if (file.text === current.text) return this.exchange.syncWrite(file.path, this.signal);
    this.merged.add(file.path);
    await this.exchange.sync(this.signal);
  }

  /** After a command, the agent knows more of a file than it has read here. */
  forgetReads(): void {
    this.lastRead.clear();
    this.merged.clear();
  }

  private async open(path: string, kind: 'read' | 'write'): Promise<OpenFile> {
    const { approvals, draft } = this.context;
    await approvals.permit({ kind }, this.signal);
    await draft.commands.snapshot();
    return draft.files.open(this.process.forUser(path));
  }
}
