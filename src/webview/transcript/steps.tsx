import * as l10n from '@vscode/l10n';
import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { CheckItem, Ended, ToolItem } from '../../protocol/page.js';
import { Risk } from '../cards/risk.js';
import { Icon, IconButton, LineCounts } from '../controls.js';
import { post } from '../host.js';
import { piecesOf } from './references.js';
import { useFileLinks } from './use-file-links.js';
import { useFollowing } from './use-following.js';

const FILE_TOOLS = ['read', 'edit', 'write'];
const SMALL_DIFF_LINES = 14;

export function ToolRow({ item }: { item: ToolItem }): JSX.Element {
  const { name, subject, state, body, summary, assessment, hasWarning } = item;
  const hasFailed =
    state === 'error' || (summary?.kind === 'exited' ? summary.code !== 0 : summary?.kind === 'timed-out');
  const { icon, verb } = lookOf(name);
  return (
    <Step
      state={state === 'running' ? 'running' : hasFailed ? 'failed' : state === 'ok' ? 'plain' : 'unused'}
      icon={icon}
      verb={verb}
      subject={subject}
      summary={summaryOf(item)}
      startsOpen={hasWarning ?? (summary?.kind === 'diff' && body.split('\n').length <= SMALL_DIFF_LINES)}
      file={state === 'ok' && FILE_TOOLS.includes(name) ? subject : undefined}
      preface={assessment && state !== 'running' && <Risk assessment={assessment} />}
    >
      {body &&
        (summary?.kind === 'diff' ? (
          <Patch patch={body} />
        ) : (
          <Output text={body} fromEnd={['shell', 'process', 'handoff'].includes(name)} isWhole={state !== 'running'} />
        ))}
    </Step>
  );
}

export function CheckRow({ item: { command, scope, output, end, failing } }: { item: CheckItem }): JSX.Element {
  const hasPassed = end?.kind === 'exited' && end.code === 0;
  // A run without some of the work is expected to fail.
  const isComparison = scope === 'baseline' || scope === 'originals' || scope === 'new-tests';
  let summary = end && (hasPassed ? l10n.t('passed') : describeEnd(end));
  if (failing !== undefined && end?.kind === 'exited') summary = l10n.t('{0} failing', failing);
  return (
    <Step
      state={!end ? 'running' : isComparison || end.kind === 'stopped' ? 'unused' : hasPassed ? 'passed' : 'failed'}
      icon="beaker"
      verb={verbFor(scope)}
      subject={command}
      summary={summary}
    >
      {output && <Output text={output} fromEnd isWhole={end !== undefined} />}
    </Step>
  );
}

interface StepProps {
  state: 'running' | 'plain' | 'passed' | 'failed' | 'unused';
  icon: string;
  verb: string;
  subject: string;
  summary: ComponentChildren;
  startsOpen?: boolean;
  /** One that it offers to open. */
  file?: string | undefined;
  /** Above the content, while it is open. */
  preface?: ComponentChildren;
  children: ComponentChildren;
}

/** One line that opens. It is open while it runs, unless the user has chosen otherwise. */
export function Step({
  state,
  icon,
  verb,
  subject,
  summary,
  startsOpen,
  file,
  preface,
  children,
}: StepProps): JSX.Element {
  const [choice, setChoice] = useState<boolean>();
  const isOpen = choice ?? ((state === 'running' || startsOpen === true) && Boolean(children));
  return (
    <div class={`step ${state}`}>
      <button type="button" class="line" aria-expanded={isOpen} title={subject} onClick={() => setChoice(!isOpen)}>
        <Icon name={state === 'running' ? 'loading' : icon} spin={state === 'running'} />
        <span class="verb">{verb}</span>
        <span class="subject">{subject}</span>
        <span class="summary">{summary}</span>
        <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
      </button>
      {file && (
        <IconButton
          icon="go-to-file"
          label={l10n.t('Open {0}', file)}
          onClick={() => post({ type: 'show-file', path: file })}
        />
      )}
      {isOpen && preface}
      {isOpen && (children || <Output text={l10n.t('No output')} fromEnd={false} />)}
    </div>
  );
}

/** Once it is whole, a file with a line in it is a link. */
function Output({ text, fromEnd, isWhole = true }: { text: string; fromEnd: boolean; isWhole?: boolean }): JSX.Element {
  const [scroller, body] = [useRef<HTMLPreElement>(null), useRef<HTMLDivElement>(null)];
  useFollowing(scroller);
  useFileLinks(body, isWhole ? text : undefined);
  const shown = text.replace(/^\n+/, '').trimEnd();
  const linked = (): ComponentChildren =>
    piecesOf(shown).map(({ text: piece, reference }) =>
      reference?.line ? (
        <span data-path={reference.path} data-line={reference.line}>
          {piece}
        </span>
      ) : (
        piece
      ),
    );
  return (
    <pre class="output" ref={fromEnd ? scroller : undefined} tabIndex={0}>
      <div ref={body}>{isWhole ? linked() : shown}</div>
    </pre>
  );
}

function Patch({ patch }: { patch: string }): JSX.Element {
  return (
    <pre class="output patch" tabIndex={0}>
      <div>
        {patch.split('\n').map((line) => (
          <div class={line.startsWith('+') ? 'inserted' : line.startsWith('-') ? 'deleted' : undefined}>{line}</div>
        ))}
      </div>
    </pre>
  );
}

function verbFor(scope: CheckItem['scope']): string {
  const verbs = {
    baseline: l10n.t('Without the changes'),
    originals: l10n.t('With your tests'),
    'new-tests': l10n.t('On the old code'),
    failing: l10n.t('Failing tests'),
    'stand-ins': l10n.t('With made-up secrets'),
    again: l10n.t('Once more'),
  };
  return scope ? verbs[scope] : l10n.t('Check');
}

function lookOf(tool: string): { icon: string; verb: string } {
  const looks = new Map([
    ['read', { icon: 'file', verb: l10n.t('Read') }],
    ['search', { icon: 'search', verb: l10n.t('Search') }],
    ['list', { icon: 'list-tree', verb: l10n.t('List') }],
    ['edit', { icon: 'edit', verb: l10n.t('Edit') }],
    ['write', { icon: 'new-file', verb: l10n.t('Write') }],
    ['process', { icon: 'server-process', verb: l10n.t('Process') }],
    ['handoff', { icon: 'debug-console', verb: l10n.t('In your workspace') }],
    ['release', { icon: 'debug-continue', verb: l10n.t('Release') }],
    ['plan', { icon: 'checklist', verb: l10n.t('Plan') }],
    ['ask', { icon: 'question', verb: l10n.t('Ask') }],
    ['goal', { icon: 'target', verb: l10n.t('Goal') }],
    ['fetch', { icon: 'globe', verb: l10n.t('Fetch') }],
    ['mcp_find', { icon: 'plug', verb: l10n.t('Find MCP tools') }],
    ['mcp_call', { icon: 'plug', verb: l10n.t('Call') }],
    ['delegate', { icon: 'organization', verb: l10n.t('Delegate') }],
    ['propose', { icon: 'target', verb: l10n.t('Propose') }],
    ['shell', { icon: 'terminal', verb: l10n.t('Run') }],
  ]);
  return looks.get(tool) ?? { icon: 'tools', verb: tool };
}

function summaryOf({ name, state, summary }: ToolItem): ComponentChildren {
  if (state === 'error') return l10n.t('failed');
  if (state === 'denied') return l10n.t('denied');
  if (state === 'held') return l10n.t('held');
  if (state === 'gated') return l10n.t('not run yet');
  if (state === 'skipped' && !summary) return l10n.t('not run');
  if (summary?.kind === 'diff') return <LineCounts added={summary.added} removed={summary.removed} />;
  if (summary?.kind !== 'count') return summary && describeEnd(summary);

  const { count } = summary;
  if (name === 'read') return count === 1 ? l10n.t('1 line') : l10n.t('{0} lines', count);
  if (name === 'mcp_find') return count === 1 ? l10n.t('1 tool') : l10n.t('{0} tools', count);
  if (name === 'search') return count === 1 ? l10n.t('1 match') : l10n.t('{0} matches', count);
  return count === 1 ? l10n.t('1 file') : l10n.t('{0} files', count);
}

function describeEnd(end: Ended): string {
  if (end.kind === 'exited') return l10n.t('exit {0}', end.code);
  return end.kind === 'timed-out' ? l10n.t('timed out') : l10n.t('stopped');
}
