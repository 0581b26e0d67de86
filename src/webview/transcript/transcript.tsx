import type { JSX } from 'preact';
import { memo } from 'preact/compat';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Status } from '../../protocol/page/status.js';
import type { Item } from '../../protocol/transcript/items.js';
import { StepList } from '../cards/checklist.js';
import { ExperimentCard } from '../cards/lessons.js';
import { SettledPlan } from '../cards/plan.js';
import { Answered, QuestionCard } from '../cards/questions.js';
import { Rating } from '../cards/rating.js';
import { Distrusted } from '../cards/trust.js';
import { FolderOffers } from '../cards/window-notices.js';
import { Queued } from '../composer/queued.js';
import { IconButton } from '../controls.js';
import { Agent, AskedBy } from '../subagents/agent.js';
import { Comparison } from '../subagents/comparison.js';
import { Proposals } from '../subagents/proposals.js';
import { ActivityLine } from './activity-line.js';
import { Message, Rewound } from './messages.js';
import { LeftOutNotice, Outcome, WarningNotice } from './notices.js';
import { openDistrusts, openOutcome } from './open-offers.js';
import { Remark } from './remarks.js';
import { Reply } from './reply.js';
import { CheckRow, ToolRow } from './steps.js';
import { useEarlier } from './use-earlier.js';
import { useFollowing } from './use-following.js';

export function Transcript({ items, status }: { items: Item[]; status: Status }): JSX.Element {
  const { activity, queued, question, moreAttempts, rateable, folder, folderOffers, elsewhere } = status;
  const scroller = useRef<HTMLDivElement>(null);
  const [isFollowing, setFollowing] = useState(true);
  const jumpToEnd = useFollowing(scroller, setFollowing);
  const { start, showEarlier } = useEarlier(scroller, items.length, isFollowing);
  const last = items.at(-1);
  const outcome = openOutcome(items);
  const distrusts = openDistrusts(items);
  // What the user has just sent, and what waits for their answer, is never left out of sight.
  const mustSee = question?.id ?? (last?.kind === 'message' ? `message ${last.seq}` : undefined);
  const isAskedAbout = (item: Item): boolean =>
    item.kind === 'tool' &&
    item.state === 'running' &&
    (question?.kind === 'ask' || (question?.callId !== undefined && question.callId === item.callId));
  const isInDock = (item: Item): boolean =>
    item.kind === 'checklist' && String(item.steps) === String(status.checklist?.steps);
  useLayoutEffect(() => {
    if (mustSee) jumpToEnd();
  }, [mustSee]);

  return (
    <div class={elsewhere ? 'transcript read-only' : 'transcript'} ref={scroller} tabIndex={0}>
      <div role="log" aria-label={l10n.t('Conversation')} aria-live="off">
        {start > 0 && (
          <button type="button" class="link earlier" onClick={showEarlier}>
            {l10n.t('Show Earlier')}
          </button>
        )}
        {items.slice(start).map((item, index) => {
          const canContinue = item === outcome && activity.kind === 'idle' && !elsewhere;
          return isAskedAbout(item) || isInDock(item) ? null : (
            <Entry
              key={start + index}
              item={item}
              canContinue={canContinue}
              canTrust={distrusts.includes(item)}
              moreAttempts={canContinue ? moreAttempts : undefined}
            />
          );
        })}
        {folder && folderOffers.length > 0 && <FolderOffers own={folder} offers={folderOffers} />}
        {rateable && <Rating key={`rating ${rateable.seq}`} rateable={rateable} />}
        {question?.agent && <AskedBy agent={question.agent} />}
        {question ? (
          <QuestionCard key={`question ${question.id}`} question={question} files={status.files} />
        ) : (
          <ActivityLine activity={activity} />
        )}
        {queued.map((item) => (
          <Queued key={item.id} item={item} />
        ))}
      </div>
      {!isFollowing && <IconButton icon="arrow-down" label={l10n.t('Go to the End')} onClick={jumpToEnd} />}
    </div>
  );
}

interface EntryProps {
  item: Item;
  canContinue: boolean;
  canTrust: boolean;
  moreAttempts: number | undefined;
}

const Entry = memo(({ item, canContinue, canTrust, moreAttempts }: EntryProps): JSX.Element => {
  switch (item.kind) {
    case 'message':
      return <Message item={item} />;
    case 'reply':
      return <Reply item={item} />;
    case 'tool':
      return <ToolRow item={item} />;
    case 'check':
      return <CheckRow item={item} />;
    case 'rewind':
      return <Rewound item={item} />;
    case 'left-out':
      return <LeftOutNotice item={item} />;
    case 'remark':
      return item.about === 'distrusted' && canTrust ? <Distrusted item={item} /> : <Remark item={item} />;
    case 'warning':
      return <WarningNotice item={item} />;
    case 'outcome':
      return <Outcome item={item} canContinue={canContinue} moreAttempts={moreAttempts} />;
    case 'plan':
      return <SettledPlan item={item} />;
    case 'checklist':
      return <StepList list={item} />;
    case 'answer':
      return <Answered item={item} />;
    case 'agent':
      return <Agent agent={item} />;
    case 'comparison':
      return <Comparison item={item} />;
    case 'proposals':
      return <Proposals item={item} />;
    case 'experiment':
      return <ExperimentCard experiment={item.experiment} />;
  }
});
