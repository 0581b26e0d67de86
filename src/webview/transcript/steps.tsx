import { createContext, type ComponentChildren, type JSX } from 'preact';
import { useContext, useRef, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { ToolLabel } from '../../protocol/tool-label.js';
import type { CheckItem, ToolItem } from '../../protocol/transcript/items.js';
import { nameOfCheck, resultOfCall, resultOfCheck } from '../../protocol/transcript/result-words.js';
import { Risk } from '../cards/risk.js';
import { Icon, IconButton, LineCounts } from '../controls.js';
import { post } from '../host.js';
import { piecesOf } from './references.js';
import { ResultImages } from './result-images.js';
import { useFileLinks } from './use-file-links.js';
import { useFollowing } from './use-following.js';

/** The labels, by tool name. */
export const ToolLabels = createContext<Record<string, ToolLabel>>({});

const SMALL_DIFF_LINES = 14;

export function ToolRow({ item }: { item: ToolItem }): JSX.Element {
  const { name, subject, paths = [subject], state, body, summary, assessment, hasWarning, images } = item;
  const hasFailed =
    state === 'error' || (summary?.kind === 'exited' ? summary.code !== 0 : summary?.kind === 'timed-out');
  const isSmallDiff = summary?.kind === 'diff' && body.split('\n').length <= SMALL_DIFF_LINES;
  const labels = new Map(Object.entries(useContext(ToolLabels)));
  const { icon, verb, counts, opensFile, followsOutput = false } = labels.get(name) ?? { icon: 'tools', verb: name };
  return (
    <Step
      state={state === 'running' ? 'running' : hasFailed ? 'failed' : state === 'ok' ? 'plain' : 'unused'}
      icon={icon}
      verb={verb}
      subject={subject}
      isPath={opensFile && subject === paths[0]}
      summary={summaryOf(item, counts)}
      startsOpen={hasWarning ?? (images !== undefined || isSmallDiff)}
      file={state === 'ok' && opensFile ? paths[0] : undefined}
      preface={assessment && state !== 'running' && <Risk assessment={assessment} />}
    >
      {body &&
        (summary?.kind === 'diff' ? (
          <Patch patch={body} />
        ) : (
          <>
            {images && <ResultImages callId={images.callId} subject={subject} />}
            <Output text={body} fromEnd={followsOutput} isWhole={state !== 'running'} />
          </>
        ))}
    </Step>
  );
}

export function CheckRow({ item }: { item: CheckItem }): JSX.Element {
  const { command, scope, output, end } = item;
  const hasPassed = end?.kind === 'exited' && end.code === 0;
  // A run without some of the work is expected to fail.
  const isComparison = scope === 'baseline' || scope === 'originals' || scope === 'new-tests';
  return (
    <Step
      state={!end ? 'running' : isComparison || end.kind === 'stopped' ? 'unused' : hasPassed ? 'passed' : 'failed'}
      icon="beaker"
      verb={nameOfCheck(item)}
      subject={command}
      summary={resultOfCheck(item, 'short')}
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
  /** A path that does not fit loses its start, since its end says the most. */
  isPath?: boolean | undefined;
  summary: ComponentChildren;
  startsOpen?: boolean;
  /** A file that the row offers to open. */
  file?: string | undefined;
  /** Above the content, while it is open. */
  preface?: ComponentChildren;
  children: ComponentChildren;
}

/** An expandable row. It is expanded while its step runs, unless the user has chosen otherwise. */
export function Step({
  state,
  icon,
  verb,
  subject,
  isPath,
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
        <span class={isPath ? 'subject path' : 'subject'}>
          <bdi>{subject}</bdi>
        </span>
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

/** Once the output is complete, each `file:line` in it becomes a link. */
function Output({ text, fromEnd, isWhole = true }: { text: string; fromEnd: boolean; isWhole?: boolean }): JSX.Element {
  const scroller = useRef<HTMLPreElement>(null);
  const body = useRef<HTMLDivElement>(null);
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

function summaryOf(item: ToolItem, counts: ToolLabel['counts']): ComponentChildren {
  const { summary } = item;
  const result = resultOfCall(item, 'short');
  if (result !== undefined || !summary) return result;
  if (summary.kind === 'diff') return <LineCounts added={summary.added} removed={summary.removed} />;
  if (summary.kind !== 'count') return undefined;

  const { count } = summary;
  if (counts === 'lines') return count === 1 ? l10n.t('1 line') : l10n.t('{0} lines', count);
  if (counts === 'tools') return count === 1 ? l10n.t('1 tool') : l10n.t('{0} tools', count);
  if (counts === 'matches') return count === 1 ? l10n.t('1 match') : l10n.t('{0} matches', count);
  return count === 1 ? l10n.t('1 file') : l10n.t('{0} files', count);
}
