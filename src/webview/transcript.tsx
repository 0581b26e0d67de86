import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import { memo } from 'preact/compat';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Approval } from './approval.js';
import { Icon } from './controls.js';
import { Message, Reply, Rewound } from './messages.js';
import { LeftOutNotice, Outcome, WarningNotice } from './notices.js';
import type { Activity, Item, Status } from './protocol.js';
import { Queued } from './queued.js';
import { Remark } from './remarks.js';
import { CheckRow, ToolRow } from './steps.js';
import { useFollowing } from './use-following.js';

export function Transcript({ items, status }: { items: Item[]; status: Status }): JSX.Element {
  const { activity, queued } = status;
  const scroller = useRef<HTMLDivElement>(null);
  const jumpToEnd = useFollowing(scroller);
  const last = items.at(-1);
  // What the user has just sent, and what waits for their answer, is never left out of sight.
  const mustSee = last?.kind === 'message' || (last?.kind === 'tool' && last.state === 'asking') ? last : undefined;
  useLayoutEffect(() => {
    if (mustSee) jumpToEnd();
  }, [mustSee]);

  return (
    <div class="transcript" ref={scroller}>
      <div
        role="log"
        aria-label={l10n.t('Conversation')}
        aria-busy={last?.kind === 'reply' && last.state === 'streaming'}
      >
        {items.map((item, index) =>
          item.kind === 'tool' && item.state === 'asking' ? (
            <Approval key={index} item={item} index={index} files={status.files} />
          ) : (
            <Entry key={index} item={item} isOpenEnd={item === last && activity.kind === 'idle'} />
          ),
        )}
        <ActivityLine activity={activity} />
        {queued.map((item) => (
          <Queued key={item.id} item={item} />
        ))}
      </div>
    </div>
  );
}

const Entry = memo(({ item, isOpenEnd }: { item: Item; isOpenEnd: boolean }): JSX.Element => {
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
      return <Remark item={item} />;
    case 'warning':
      return <WarningNotice item={item} />;
    case 'outcome':
      return <Outcome item={item} offersRemedies={isOpenEnd} />;
  }
});

function ActivityLine({ activity }: { activity: Activity }): JSX.Element | null {
  const text = describe(activity);
  return text ? (
    <div class="activity">
      <Icon name="loading" spin /> <span>{text}</span>
    </div>
  ) : null;
}

function describe(activity: Activity): string | undefined {
  switch (activity.kind) {
    case 'waiting':
      return l10n.t('Waiting for the model…');
    case 'summarising':
      return l10n.t('Summarising earlier steps…');
    case 'copying':
      return l10n.t('Copying the workspace: {0} of {1} files', activity.done, activity.total);
    default:
      return undefined;
  }
}
