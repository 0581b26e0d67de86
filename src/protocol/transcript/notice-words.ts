// What the chat's notices say. The export says the same.
import * as l10n from '@vscode/l10n';
import { describeUnsandboxedAgent } from '../sandbox-words.js';
import type { LeftOutItem, OutcomeItem, WarningItem } from './items.js';

export interface NoticeWords {
  title: string;
  detail: string;
  /** Raw output, which is folded. */
  output?: string;
}

export function wordsOfOutcome({ outcome, detail, isInterrupted }: OutcomeItem): NoticeWords {
  const paused = l10n.t('Paused');
  const failed = l10n.t('Tiller could not go on');
  const titles: Record<OutcomeItem['outcome'], string> = {
    achieved: l10n.t('Goal achieved'),
    'met-already': l10n.t('The check passes already'),
    qualified: l10n.t('It passes, with findings'),
    blocked: l10n.t('Out of attempts'),
    impasse: l10n.t('Blocked'),
    'not-run': l10n.t('The work is not checked'),
    'no-check': l10n.t('The goal needs a check'),
    'set-up': l10n.t('The check cannot start'),
    stopped: l10n.t('Stopped'),
    silent: l10n.t('The model ended without an answer'),
    turns: paused,
    budget: paused,
    cap: paused,
    policy: l10n.t('The policy has an error'),
    stalled: l10n.t('Paused: it needs your steer'),
    overflow: l10n.t("The conversation does not fit the model's window, even compacted"),
    key: l10n.t('The API key is wrong or missing'),
    unreachable: l10n.t("The model's server cannot be reached"),
    'not-found': l10n.t('The model was not found'),
    server: l10n.t("The model's server failed"),
    quota: l10n.t('The quota or credit for this model is used up'),
    request: l10n.t("The model's server refused the request"),
    'agent-missing': l10n.t('The agent is not installed'),
    'agent-sign-in': l10n.t('The agent is not signed in'),
    'agent-failed': l10n.t('The agent could not go on'),
    refused: failed,
    internal: failed,
  };
  const why = isInterrupted && l10n.t('The run ended when its chat or its window was closed or reloaded.');
  return { title: titles[outcome], detail: why ?? detail };
}

export function wordsOfLeftOut(item: LeftOutItem): NoticeWords {
  const lines = item.paths.map(({ path, bytes, kind }) => {
    const megabytes = Math.ceil(bytes / 2 ** 20);
    return kind === 'build'
      ? l10n.t('{0} ({1} MB) starts empty.', path, megabytes)
      : l10n.t('{0} ({1} MB) is read-only or missing.', path, megabytes);
  });
  return { title: l10n.t('Too large to copy for commands'), detail: lines.join('\n') };
}

export function wordsOfWarning({ warning }: WarningItem): NoticeWords {
  switch (warning.kind) {
    case 'mcp-file':
      return { title: l10n.t('Some MCP servers are left out'), detail: warning.message };
    case 'mcp-start':
      return {
        title: l10n.t('The MCP server {0} failed to start', warning.server),
        ...withOutputApart(warning.message),
      };
    case 'language-server':
      return { title: l10n.t('New errors may go unseen'), ...withOutputApart(warning.message) };
    case 'no-browser':
      return { title: l10n.t('The model cannot look at the page'), detail: warning.message };
    case 'agent-unsandboxed':
      return { title: l10n.t('{0} runs without a sandbox', warning.agent), detail: describeUnsandboxedAgent() };
    case 'agent':
      return { title: warning.agent, detail: warning.message };
    case 'role-file':
      return { title: l10n.t('A role has an error'), detail: warning.message };
    case 'damaged-content':
      return { title: l10n.t('Part of this chat is damaged'), detail: warning.message };
    case 'idle-policy':
      return { title: l10n.t('Part of the policy has no effect'), detail: warning.message };
    case 'no-images':
      return {
        title: l10n.t('Images are left out'),
        detail: l10n.t('{0} did not take the images, so it got the conversation without them.', warning.model),
      };
    case 'log-gap':
      return {
        title: l10n.t('The audit log has a gap'),
        detail: l10n.t('It did not end where it should have when this chat was opened. Its latest events may be lost.'),
      };
    case 'no-price':
      return {
        title: l10n.t('The budget does not hold for this model'),
        detail: l10n.t('The price of {0} is unknown. Set it, and its requests will count.', warning.model),
      };
    case 'prompt-cut':
      return {
        title: l10n.t('The server seems to drop part of the prompt'),
        detail: l10n.t(
          "About {0} tokens were sent, and {1} read {2}. Raise the server's window, or set the model's context window so that Tiller compacts in time.",
          warning.sent,
          warning.model,
          warning.read,
        ),
      };
  }
}

/** A server's failure is one line and then its last output. The detail keeps the line of that output that names an error. */
function withOutputApart(message: string): Omit<NoticeWords, 'title'> {
  const [cause = '', ...lines] = message.split('\n');
  if (lines.length <= 1) return { detail: message };
  const error = lines.findLast((line) => /^\S.*(error|exception)\b.*:|^(error|fatal|panic)\b/i.test(line));
  return { detail: [cause, error ?? lines.at(-1)].join('\n'), output: lines.join('\n') };
}
