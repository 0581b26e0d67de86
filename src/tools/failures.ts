import callAdvice from '../../prompts/advice/call.md';
import deniedAdvice from '../../prompts/advice/denied.md';
import matchAdvice from '../../prompts/advice/match.md';
import pathAdvice from '../../prompts/advice/path.md';
import refusedAdvice from '../../prompts/advice/refused.md';
import systemAdvice from '../../prompts/advice/system.md';
import { messageOf, Refusal } from '../base/errors.js';
import type { ToolErrorKind, ToolStatus } from '../protocol/events/events.js';
import type { ToolResult } from './tool.js';

export type CallOutcome = ToolResult & { status: ToolStatus; fault?: ToolErrorKind };

/** What to try next, for each class of failure. */
export const ADVICE: Record<ToolErrorKind, string> = {
  call: callAdvice.trim(),
  path: pathAdvice.trim(),
  match: matchAdvice.trim(),
  denied: deniedAdvice.trim(),
  refused: refusedAdvice.trim(),
  system: systemAdvice.trim(),
};

/** A refusal says itself what to do instead. The system's errors were not written for a model, and get advice added. */
export function failureOf(error: unknown, signal: AbortSignal): CallOutcome {
  const fault = error instanceof Refusal ? error.fault : 'refused';
  if (fault === 'gated') return { status: 'gated', content: `Not run. ${messageOf(error)}` };
  if (fault === 'denied') return { status: 'denied', fault, content: `Not run. ${messageOf(error)}` };
  if (signal.aborted) return { status: 'skipped', content: 'Not run. The run was stopped.' };
  const content = `Error: ${messageOf(error)}`;
  if (error instanceof Error && 'syscall' in error)
    return { status: 'error', fault: 'system', content: `${content}\n${ADVICE.system}` };
  return { status: 'error', fault, content };
}
