import type { Target } from '../http/api-format.js';
import type { EffortField } from '../servers.js';

type Level = 'none' | 'low' | 'medium' | 'high';

const FIELD_VALUES: Record<EffortField, (level: Level) => unknown> = {
  reasoning_effort: (level) => level,
  reasoning: (level) => ({ effort: level }),
  thinking: (level) => ({ type: level === 'none' ? 'disabled' : 'enabled' }),
  chat_template_kwargs: (level) => ({ enable_thinking: level !== 'none' }),
};

/** The effort in OpenAI's words. A model that cannot stop reasoning gets the lowest level. */
export function effortLevel({ effort, uses }: Target): Level | undefined {
  if (!effort || !uses('effort')) return undefined;
  if (effort !== 'off') return effort;
  return uses('effort-off') ? 'none' : 'low';
}

/** The effort in the fields of a Chat Completions request that this server reads. */
export function effortFields(target: Target): Record<string, unknown> {
  const { effort, server, uses } = target;
  if (!effort) return {};
  const levelFor = (field: EffortField): Level | undefined => {
    if (field === 'chat_template_kwargs')
      return uses('template-arguments') ? (effort === 'off' ? 'none' : effort) : undefined;
    const level = effortLevel(target);
    // A server with a switch for thinking has no level for "off".
    const isSwitchedOff = level === 'none' && field !== 'thinking' && server.effortFields.includes('thinking');
    return isSwitchedOff ? undefined : level;
  };
  return Object.fromEntries(
    server.effortFields.flatMap((field) => {
      const level = levelFor(field);
      return level ? [[field, FIELD_VALUES[field](level)]] : [];
    }),
  );
}
