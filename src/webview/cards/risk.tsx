import type { JSX } from 'preact';
import * as l10n from '@vscode/l10n';
import type { Assessment } from '../../protocol/events/permissions.js';
import { describeUnsandboxedAgent } from '../../protocol/sandbox-words.js';

/** A call's risk with its reason. `scope` is the port of a service. */
export function Risk({ assessment, scope }: { assessment: Assessment; scope?: string }): JSX.Element {
  const labels = { low: l10n.t('Low risk'), medium: l10n.t('Medium risk'), high: l10n.t('High risk') };
  return (
    <p class="risk">
      <strong class={assessment.risk}>{labels[assessment.risk]}</strong> {explain(assessment.reason, scope)}
    </p>
  );
}

/** What a yes gives a command or a check beyond the draft. */
export function AccessSummary({
  assessment,
  isCheck,
}: {
  assessment: Assessment;
  isCheck: boolean;
}): JSX.Element | null {
  const { destinations = [], hasSecrets, hasLogins, isPublished } = assessment;
  const sentences = [
    isCheck && destinations.length > 0 && l10n.t("It runs the draft's code with your real secrets."),
    destinations.includes('*')
      ? l10n.t('It gets the whole network.')
      : destinations.length > 0 && l10n.t('A yes opens only {0}.', destinations.join(', ')),
    hasLogins && l10n.t('It can use your logins for package registries.'),
    isPublished && l10n.t('You can open its servers from this machine.'),
    hasSecrets && l10n.t('It gets your real .env files and keys, and the paths in .tillerignore.'),
  ].filter(Boolean);
  return sentences.length > 0 ? <p>{sentences.join(' ')}</p> : null;
}

function explain(reason: Assessment['reason'], port: string | undefined): string {
  const explanations: Record<Assessment['reason'], string> = {
    reads: l10n.t('It only reads.'),
    draft: l10n.t('It changes only the draft.'),
    sandboxed: l10n.t('In the sandbox, without the network, it can change only the draft.'),
    unclear: l10n.t('What it runs cannot be told from its text, so no rule can decide.'),
    network: l10n.t('It could send out whatever it can read.'),
    secrets: l10n.t('The model reads its output.'),
    service: l10n.t(
      'It lets commands reach your service at {0}. Reject does not undo what they write to it.',
      `localhost${port ? `:${port}` : ''}`,
    ),
    unsandboxed: l10n.t('It has no sandbox, so it can do whatever you can, also outside the draft.'),
    privileged: l10n.t("It asks for another user's rights, and has no sandbox."),
    destructive: l10n.t('It deletes, overwrites or ends something outside the draft, and has no sandbox.'),
    publishes: l10n.t('It publishes, or acts on another machine. Reject does not undo that.'),
    'runs-download': l10n.t('It runs what it downloads.'),
    containers: l10n.t('It uses a container engine, which no sandbox holds, so it may change your real files.'),
    workspace: l10n.t('Reject and Undo do not revert what it does.'),
    web: l10n.t('The host sees the whole address, which the model wrote.'),
    'local-address': l10n.t('The address may be on this machine or your own network.'),
    agent: l10n.t(
      'In the sandbox it changes only the draft, and your secrets have stand-ins. What it reads can go to these hosts.',
    ),
    'unsandboxed-agent': describeUnsandboxedAgent(),
    mcp: l10n.t('It acts outside the draft, and Reject does not undo what it does.'),
  };
  return explanations[reason];
}
