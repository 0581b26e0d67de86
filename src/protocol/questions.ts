// What a run can ask the user, and how they answer.
import type { Ordinal } from './events/agents.js';
import type { Action } from './action.js';
import type { Assessment } from './events/permissions.js';
import type { Plan } from './events/plan.js';
import type { Evidence } from './events/verdicts.js';

export interface ApprovalRequest extends Assessment {
  kind: 'tool' | 'plan';
  callId: string;
  tool: string;
  /** For `shell`, the command. */
  subject: string;
  /** Present if `kind` is 'tool'. */
  action?: Action;
  /** Present if `kind` is 'plan'. */
  plan?: Plan;
  /** What has led to the question, where the subject does not show that. */
  why?: string | undefined;
  /** For a handoff, the verdict on the work that the command may commit. */
  verdict?: Pick<Evidence, 'outcome' | 'summary' | 'findings'> | undefined;
  /** Present if a sub-agent asks. */
  agent?: Asker;
}

export interface Asker {
  id: string;
  role: string;
  task: string;
  model?: string | undefined;
  ordinal?: Ordinal | undefined;
}

/** One difference from the content that the user last answered for. */
export interface TrustChange {
  how: 'added' | 'changed' | 'removed';
  /** A field such as `env.PORT`, a file's path, or the name of a package script. */
  name: string;
  /** The new values. Earlier values are not kept. */
  values?: string[] | undefined;
  /** How many entries a list has lost. */
  count?: number | undefined;
}

/** Something that a workspace brings, and that would run on the user's machine outside the sandbox. */
export interface TrustRequest {
  /** Relative to the workspace. */
  file: string;
  /** For an MCP server, its name. Else the request is about the hooks and allow rules of a policy. */
  server?: string | undefined;
  /** What is trusted, as JSON text. */
  content: string;
  /** The workspace's scripts that the commands run, and the files that those load. A change to any of them asks again. */
  scripts: string[];
  digest: string;
  /** Present if the user has answered for this before. `changes` is absent if it differs in a way that is not known. */
  earlier?: { wasTrusted: boolean; changes?: TrustChange[] | undefined } | undefined;
  /** Present if a sub-agent asks. */
  agent?: Asker;
}

export type Question =
  | ApprovalRequest
  | ({ kind: 'trust' } & TrustRequest)
  | { kind: 'ask'; text: string; options?: string[] }
  /** A check has reached its time limit, and is still running. */
  | { kind: 'wait'; command: string; limitMs: number };

export type OpenQuestion = Question & { id: string };

/** Text answers an 'ask', and to any other question it is a no with a comment. A plan approves the plan as edited. */
export type Answer = 'once' | 'session' | 'always' | 'no' | { text: string } | Plan;

export function isHandoff(question: Question | undefined): boolean {
  return question?.kind === 'tool' && question.action?.kind === 'handoff';
}
