import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { ApprovalQuestion, FileLine } from '../../protocol/page/status.js';
import { Button, Card, Link, ReplyBox } from '../controls.js';
import { answer } from '../host.js';
import { NoSandbox } from './no-sandbox.js';
import { AccessSummary, Risk } from './risk.js';
import { toneOf, Verdict } from './verdict.js';

interface ApprovalProps {
  id: string;
  question: ApprovalQuestion;
  files: FileLine[];
}

/** A call that waits for the user. */
export function Approval({ id, question, files }: ApprovalProps): JSX.Element {
  const [isReplying, setReplying] = useState(false);
  const { kind, subject, scope, risk, lack, why, verdict, projectCommands } = question;
  const pending =
    kind === 'handoff' ? files.filter(({ layer }) => layer === 'draft').flatMap(({ hunks }) => hunks) : [];
  return (
    <Card {...lookOf(question)} isRisky={risk === 'high'}>
      <pre>{withVisibleControls(subject)}</pre>
      {why && <p>{why}</p>}
      {verdict && <Verdict verdict={verdict} hasSteps={false} />}
      <AccessSummary assessment={question} isCheck={kind === 'check'} />
      <Risk assessment={question} scope={scope} />
      {projectCommands && <ProjectCommands commands={projectCommands} />}
      {pending.length > 0 && <p>{l10n.t('It sees the pending changes only if you accept them first.')}</p>}
      {isReplying ? (
        <ReplyBox
          label={l10n.t('What should Tiller do instead?')}
          button={l10n.t('Deny')}
          onSend={(text) => answer(id, text ? { text } : 'no')}
          onCancel={() => setReplying(false)}
        />
      ) : (
        <div class="buttons">
          {kind === 'handoff' ? (
            <HandoffButtons
              id={id}
              pending={pending}
              isAdvised={!verdict || ['passed', 'neutral'].includes(toneOf(verdict))}
            />
          ) : projectCommands ? (
            <ProjectButtons id={id} isCheck={kind === 'check'} />
          ) : (
            <AllowButtons id={id} question={question} />
          )}
          {kind !== 'agent' && <Link onClick={() => setReplying(true)}>{l10n.t('Deny with a Comment…')}</Link>}
        </div>
      )}
      {lack && <NoSandbox lack={lack} />}
    </Card>
  );
}

/** For a host, a service, a check or an agent, the shortest approval lasts for the whole chat. */
function AllowButtons({
  id,
  question: { kind, reason, scope, destinations, why },
}: Omit<ApprovalProps, 'files'>): JSX.Element {
  const lasts = ['fetch', 'check', 'agent'].includes(kind) || reason === 'service';
  const named = kind === 'check' ? destinations?.join(', ') : scope;
  const what = reason === 'service' ? `localhost:${scope ?? ''}` : (named ?? l10n.t('exactly this command'));
  const forChat = l10n.t('Allow {0} in this chat', what);
  // An agent cannot work without its own hosts, so the question would return in every chat.
  const suggestsAlways = reason === 'agent' && why === undefined;
  return (
    <>
      <Button
        primary={!suggestsAlways}
        title={lasts ? forChat : l10n.t('Allow it this once')}
        onClick={() => answer(id, 'once')}
      >
        {l10n.t('Allow')}
      </Button>
      {!lasts && (
        <Button title={forChat} onClick={() => answer(id, 'session')}>
          {l10n.t('This Session')}
        </Button>
      )}
      <Button
        primary={suggestsAlways}
        title={l10n.t('Allow {0} in this folder from now on', what)}
        onClick={() => answer(id, 'always')}
      >
        {l10n.t('Always Allow')}
      </Button>
      <Button onClick={() => answer(id, 'no')}>{l10n.t('Deny')}</Button>
    </>
  );
}

function ProjectCommands({ commands }: { commands: string[] }): JSX.Element {
  return (
    <>
      <p>{l10n.t('One yes can cover these commands, also with arguments, and the tools that they run:')}</p>
      <pre>{commands.map(withVisibleControls).join('\n')}</pre>
      <p>
        {l10n.t(
          'Each runs code that the model has written and you have not reviewed, with your files, logins and network.',
        )}
      </p>
    </>
  );
}

function ProjectButtons({ id, isCheck }: { id: string; isCheck: boolean }): JSX.Element {
  return (
    <>
      <Button primary title={l10n.t('Allow these commands in this chat')} onClick={() => answer(id, 'session')}>
        {l10n.t('Allow These in This Chat')}
      </Button>
      <Button title={l10n.t('Allow these commands in this folder from now on')} onClick={() => answer(id, 'always')}>
        {l10n.t('Always Allow')}
      </Button>
      <Button
        title={
          isCheck ? l10n.t('Allow {0} in this chat', l10n.t('exactly this command')) : l10n.t('Allow it this once')
        }
        onClick={() => answer(id, 'once')}
      >
        {l10n.t('Only This One')}
      </Button>
      <Button onClick={() => answer(id, 'no')}>{l10n.t('Deny')}</Button>
    </>
  );
}

interface HandoffButtonsProps {
  id: string;
  pending: string[];
  isAdvised: boolean;
}

/** With a verdict against the work, no button that would commit it stands out. */
function HandoffButtons({ id, pending, isAdvised }: HandoffButtonsProps): JSX.Element {
  return (
    <>
      {pending.length > 0 && (
        <Button primary={isAdvised} onClick={() => answer(id, 'once', pending)}>
          {l10n.t('Accept All and Run')}
        </Button>
      )}
      <Button primary={isAdvised && pending.length === 0} onClick={() => answer(id, 'once')}>
        {l10n.t('Run')}
      </Button>
      <Button onClick={() => answer(id, 'no')}>{l10n.t('Skip')}</Button>
    </>
  );
}

function lookOf({ kind, reason, scope = '', destinations }: ApprovalQuestion): { icon: string; heading: string } {
  switch (kind) {
    case 'handoff':
      return { icon: 'warning', heading: l10n.t('Run this in your real workspace?') };
    case 'check':
      if (destinations) return { icon: 'globe', heading: l10n.t('Let the check use the network?') };
      return { icon: 'beaker', heading: l10n.t('Check the work with this command?') };
    case 'fetch':
      return { icon: 'globe', heading: l10n.t('Fetch pages from {0}?', scope) };
    case 'agent':
      if (reason === 'unsandboxed-agent')
        return { icon: 'warning', heading: l10n.t('Run {0} without a sandbox?', scope) };
      return { icon: 'hubot', heading: l10n.t('Let {0} reach these hosts?', scope) };
    case 'mcp':
      return { icon: 'plug', heading: l10n.t('Call this MCP tool?') };
    case 'command':
      if (reason === 'network') return { icon: 'terminal', heading: l10n.t('Run this command with the network?') };
      if (reason === 'secrets') return { icon: 'key', heading: l10n.t('Run this command with your secrets?') };
      return { icon: 'terminal', heading: l10n.t('Run this command?') };
  }
}

/** Characters that are invisible, or that reorder text, could make a command look like another. */
export function withVisibleControls(command: string): string {
  return command.replace(
    /[^\P{Cc}\n\t]|\p{Cf}/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16) ?? ''}}`,
  );
}
