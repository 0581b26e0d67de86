// The files that an external agent reads and writes through the protocol, and what it writes to ignored paths.
import path from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import redactedPrompt from '../../prompts/redacted.md';
import { Refusal } from '../base/errors.js';
import { splitLines } from '../draft/changes/lines.js';
import type { AgentProcess } from '../draft/commands/agent-process.js';
import { ignoreRulesAt } from '../draft/files/ignore-rules.js';
import { withLineFeeds } from '../draft/files/text/text-file.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { hasMarker, REDACTED } from '../secrets/secret-markers.js';
import { fill } from '../text/template.js';

/** The agent reads the draft as Tiller's own `read` does: no secret path, and no secret value. */
export async function readFile(
  { path: file, line, limit }: acp.ReadTextFileRequest,
  process: AgentProcess,
  { draft, services, approvals }: AgentContext,
  signal: AbortSignal,
): Promise<acp.ReadTextFileResponse> {
  await approvals.permit({ kind: 'read' }, signal);
  await Promise.all([draft.commands.snapshot(), services.scan.settle()]);
  const { exists, text, path: relative } = await draft.files.open(process.forUser(file));
  if (!exists) throw new Refusal(`Resource not found: there is no file ${relative} (ENOENT).`);
  const start = Math.max(0, (line ?? 1) - 1);
  return {
    content: splitLines(services.scan.redact(text))
      .slice(start, limit ? start + limit : undefined)
      .join(''),
  };
}

/** The file keeps its encoding and its line ends. */
export async function writeFile(
  { path: file, content }: acp.WriteTextFileRequest,
  process: AgentProcess,
  { draft, approvals }: AgentContext,
  signal: AbortSignal,
): Promise<void> {
  await approvals.permit({ kind: 'write' }, signal);
  await draft.commands.snapshot();
  const opened = await draft.files.open(process.forUser(file));
  if (hasMarker(content) && !hasMarker(opened.text)) throw new Refusal(fill(redactedPrompt, { marker: REDACTED }));
  await (await opened.prepare(withLineFeeds(process.forUser(content)))).stage();
  await draft.commands.sync(signal);
}

/** A harvest leaves ignored files in the replica, as a build's output. One that the agent has edited is meant for the user. */
export async function stageIgnored(paths: string[], { cwd, draft }: AgentContext): Promise<void> {
  const rules = await ignoreRulesAt(cwd);
  for (const file of paths.filter((one) => !path.isAbsolute(one) && rules.ignores(one, false))) {
    try {
      const opened = await draft.files.open(file);
      if (opened.exists) await (await opened.prepare(opened.text)).stage();
    } catch (error) {
      // The harvest reports a secret path.
      if (!(error instanceof Refusal)) throw error;
    }
  }
}
