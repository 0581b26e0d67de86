import * as l10n from '@vscode/l10n';
import type { FileChange } from '../draft/changes/file-change.js';
import type { Finding } from '../protocol/events/verdicts.js';
import { findPlaceholder, mayHavePlaceholder } from '../tools/files/placeholder.js';
import { isTestPath } from './honesty/paths.js';
import { lineReader, textOf } from './hunk-text.js';

/** The middle marker is left out: it also underlines headings. */
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: .*)?$/m;

/** Finds conflict markers and placeholders, whatever the check says. Tests and documents may quote them. */
export function structureFindings(changes: FileChange[]): Finding[] {
  return changes
    .filter(({ path }) => !isTestPath(path) && !/\.(md|rst|patch|diff)$/.test(path))
    .flatMap((change) => {
      const read = lineReader(change.draft);
      const hunks = change.hunks.map(({ id, draft }) => ({ id, line: draft.start + 1, added: read(draft) }));
      const placeholder = hunks.some(({ added }) => mayHavePlaceholder(added))
        ? findPlaceholder(textOf(change.base), textOf(change.draft))
        : undefined;
      return hunks.flatMap(({ id, line, added }): Finding[] => {
        const place = { path: change.path, line, hunks: [id] };
        if (CONFLICT_MARKER.test(added))
          return [{ kind: 'conflict-marker', message: l10n.t('Leaves a conflict marker.'), ...place }];
        if (placeholder === undefined || !added.includes(placeholder)) return [];
        return [{ kind: 'placeholder', message: l10n.t('Puts "{0}" in the place of code.', placeholder), ...place }];
      });
    });
}
