import { alikeGroups, type AlikeGroup } from '../../draft/review/alike-hunks.js';
import type { Chat } from '../chat/chat.js';
import type { ReviewFile } from './review-file.js';

export type Group = AlikeGroup<ReviewFile>;

interface Found {
  /** The warnings that the groups were made with. */
  warnings: string;
  groups: Group[];
  byId: Map<string, Group>;
}

const known = new WeakMap<ReviewFile[], Found>();

/** The groups of alike hunks among a chat's pending files. */
export function alikeGroupsOf(chat: Chat): Group[] {
  return find(chat).groups;
}

export function alikeGroupOf(chat: Chat, id: string): Group | undefined {
  return find(chat).byId.get(id);
}

function find({ files: { list }, verdicts }: Chat): Found {
  const warnings = verdicts.warnedHunks.join();
  const earlier = known.get(list);
  if (earlier?.warnings === warnings) return earlier;
  const pending = list.filter(({ layer }) => layer === 'draft');
  const groups = alikeGroups(pending, ({ id }) => verdicts.warningsOn([id]).length > 0);
  const byId = new Map(groups.flatMap((group) => group.members.map(({ hunk }) => [hunk.id, group] as const)));
  known.set(list, { warnings, groups, byId });
  return { warnings, groups, byId };
}
