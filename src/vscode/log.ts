import * as vscode from 'vscode';
import type { SessionEvent } from '../protocol/events/events.js';

export const log = vscode.window.createOutputChannel('Tiller', { log: true });

/** Users paste this log into bug reports, so it quotes neither messages nor files. */
export function logEvent(runId: string, event: SessionEvent): void {
  const chat = `[${runId.slice(0, 8)}]`;
  if (event.type === 'retry') log.warn(chat, `retry in ${event.delayMs} ms: ${event.reason}`);
  else if (event.type === 'warning') log.warn(chat, event.warning.kind);
  else if (event.type === 'run-end' && event.status === 'failed') log.error(chat, `run failed: ${event.reason ?? ''}`);
  else if (event.type === 'run-end') log.info(chat, `run ${event.status} ${event.cause ?? ''}`.trim());
  else if (event.type === 'charge')
    log.info(chat, `${event.model}: ${event.usage.input} tokens in, ${event.usage.output} out`);
  else if (event.type === 'tool-result') log.info(chat, `${event.name}: ${event.status}`);
  else if ('seq' in event) log.debug(chat, `${event.seq} ${event.type}`);
}
