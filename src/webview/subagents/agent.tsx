import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { Asker } from '../../protocol/questions.js';
import type { AgentLine } from '../../protocol/transcript/agents.js';
import type { Item } from '../../protocol/transcript/items.js';
import { describeFailure } from '../../protocol/transcript/remark-words.js';
import { nameOfState } from '../../protocol/transcript/result-words.js';
import { truncated } from '../../protocol/truncate.js';
import { Icon, IconButton, ReplyBox } from '../controls.js';
import { lookUp, post } from '../host.js';
import { Tag } from '../transcript/messages.js';
import { Remark } from '../transcript/remarks.js';
import { Reply } from '../transcript/reply.js';
import { CheckRow, ToolRow } from '../transcript/steps.js';
import { useActivityWords } from '../transcript/use-activity-words.js';
import { lookOfRole, nameOfAgent } from './agent-names.js';

interface AgentProps {
  agent: AgentLine;
  /** Shown instead of the agent's state. */
  summary?: string;
  /** The agent can be dismissed when it has ended. */
  isClosable?: boolean;
  /** The agent has no work that a steer could change. */
  cannotSteer?: boolean;
}

const MAX_STEPS = 200;
const MAX_LABEL_CHARACTERS = 120;

/** A row that expands to an agent's steps. A live agent can be steered and stopped. */
export function Agent({ agent, summary, isClosable = false, cannotSteer = false }: AgentProps): JSX.Element {
  const { id, role, task, model, side, ordinal, state, latest, hasOwnTask, isAsking } = agent;
  const [isOpen, setOpen] = useState(false);
  const [isSteering, setSteering] = useState(false);
  const { icon } = lookOfRole(role);
  const isWorking = state === 'working';
  const isAlive = state === 'working' || state === 'idle';
  const who = nameOfAgent({ ...agent, ordinal: side ? undefined : ordinal });
  const title = role === 'execute' && model && !ordinal ? model : who;
  const label = hasOwnTask ? l10n.t('{0}: {1}', who, startOf(task)) : who;
  const sides = { with: l10n.t('With'), without: l10n.t('Without') };
  const progress = side && ordinal && l10n.t('{0} of {1}', ordinal.place, ordinal.count);
  const steer = (text: string): void => {
    if (text) post({ type: 'steer-agent', id, text });
    setSteering(false);
  };
  return (
    <div class={`agent ${state}`} role="group" aria-label={label}>
      <div class="head">
        <button type="button" class="line" aria-expanded={isOpen} title={task} onClick={() => setOpen(!isOpen)}>
          <Icon name={isAsking ? 'question' : isWorking ? 'loading' : icon} spin={isWorking && !isAsking} />
          <span class="role">{side ? sides[side] : title}</span>
          <span class="subject">{(isWorking && latest) || (hasOwnTask ? '' : task)}</span>
          <span class="summary">
            {summary ?? (isAsking ? l10n.t('asks you') : isWorking ? progress : nameOfState(state))}
          </span>
          <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
        </button>
        {isAlive && !cannotSteer && (
          <IconButton icon="compass" label={l10n.t('Steer {0}', label)} onClick={() => setSteering(true)} />
        )}
        {(isAlive || isClosable) && (
          <IconButton
            icon={isAlive ? 'debug-stop' : 'close'}
            label={isAlive ? l10n.t('Stop {0}', label) : l10n.t('Dismiss')}
            onClick={() => post({ type: 'stop-agent', id })}
          />
        )}
      </div>
      {hasOwnTask && !isOpen && (
        <div class="task" title={task}>
          {task}
        </div>
      )}
      {agent.steer && !(isOpen && agent.steer.isRead) && <LatestSteer agent={agent} />}
      {isWorking && !isAsking && <Wait {...agent} />}
      {isSteering && (
        <div class="form">
          <ReplyBox
            label={l10n.t('What should it do differently?')}
            button={l10n.t('Steer')}
            onSend={steer}
            onCancel={() => setSteering(false)}
          />
        </div>
      )}
      {isOpen && <Steps agent={agent} />}
    </div>
  );
}

/** Names the sub-agent whose question the card below asks. */
export function AskedBy({ agent }: { agent: Asker }): JSX.Element {
  const { task } = agent;
  return (
    <div class="asker">
      <div class="tag">{l10n.t('Asked by {0}', nameOfAgent(agent))}</div>
      <div class="task" title={task}>
        {task}
      </div>
    </div>
  );
}

function LatestSteer({ agent: { steer, state, isAsking } }: { agent: AgentLine }): JSX.Element {
  const isQueued = state === 'working' && !steer?.isRead;
  return (
    <div class="message">
      {isQueued && isAsking ? (
        <div class="tag">
          <Icon name="compass" /> {l10n.t('Steers once you have answered below')}
        </div>
      ) : (
        <Tag item={{ as: 'steer' }} isQueued={isQueued} />
      )}
      <div class="words">{steer?.text}</div>
    </div>
  );
}

/** An agent's wait, once it has lasted longer than usual. */
function Wait({ activity, failure }: Pick<AgentLine, 'activity' | 'failure'>): JSX.Element | null {
  const { text, elapsed, isCountdown } = useActivityWords(activity) ?? {};
  if (elapsed === undefined && !isCountdown) return null;
  return (
    <div class="wait" role="timer">
      {isCountdown && describeFailure(failure)} {text} {elapsed}
    </div>
  );
}

function startOf(task: string): string {
  return truncated(task.replace(/\s+/g, ' '), MAX_LABEL_CHARACTERS);
}

function Steps({ agent: { id, task, detail, lastSeq, liveSteps } }: { agent: AgentLine }): JSX.Element {
  const [steps, setSteps] = useState<readonly Item[]>([]);
  useEffect(() => void lookUp('steps', id).then((found) => setSteps(found ?? [])), [id, lastSeq, liveSteps]);
  const isInSteps = steps.some((step) => step.kind === 'reply' && step.text === detail);
  const start = Math.max(0, steps.length - MAX_STEPS);
  return (
    <div class="strand">
      {task && <div class="words">{task}</div>}
      {steps.slice(start).map((step, index) => (
        <OwnStep key={start + index} item={step} />
      ))}
      {detail && !isInSteps && <div class="words">{detail}</div>}
    </div>
  );
}

function OwnStep({ item }: { item: Item }): JSX.Element | null {
  switch (item.kind) {
    case 'reply':
      return <Reply item={item} />;
    case 'tool':
      return <ToolRow item={item} />;
    case 'check':
      return <CheckRow item={item} />;
    case 'remark':
      return <Remark item={item} />;
    case 'message':
      return item.as === 'steer' ? (
        <div class="message">
          <Tag item={item} isQueued={false} />
          <div class="words">{item.text}</div>
        </div>
      ) : null;
    default:
      return null;
  }
}
