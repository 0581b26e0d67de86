// After `pip install .` without -e, tests import a copy of the project that no change reaches.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import * as l10n from '@vscode/l10n';
import { z } from 'zod';
import { isWithin } from '../../base/absolute-paths.js';
import { orUndefined } from '../../base/errors.js';
import { textAt } from '../../draft/files/project-text.js';
import { installedIn, type PythonEnvironment } from '../../exec/python/environment.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { Check } from '../check/check.js';

/** The direct_url.json of a package that was copied from a folder. */
const copySchema = z.object({ url: z.string(), dir_info: z.object({ editable: z.literal(false).optional() }) });

const SETTINGS = ['pyproject.toml', 'pytest.ini', 'setup.cfg', 'tox.ini', 'conftest.py', 'tests/conftest.py'];
const SETS_PATH = /^\s*pythonpath\s*=|\bPYTHONPATH=|\bsys\.path\.insert\(/m;

/** `sources` are the changed files of product code. */
export function installedCopy(
  { root, command, parsedCheck }: Check,
  sources: string[],
  findEnvironment: () => PythonEnvironment | undefined,
): Finding[] {
  const runsTests = parsedCheck.commands.some(([program]) => program === 'pytest' || program === 'unittest');
  const environment = runsTests ? findEnvironment() : undefined;
  if (!environment || /\bpip3? install\b/.test(command)) return [];
  if ([command, ...SETTINGS.map((file) => textAt(root, file))].some((text) => SETS_PATH.test(text))) return [];
  // In these two cases, the project's folder comes first on Python's path.
  const searchesRoot =
    / -m (pytest|unittest)\b/.test(command) ||
    ['conftest.py', 'tests/__init__.py'].some((file) => fs.existsSync(path.join(root, file)));

  for (const info of installedIn(environment.prefix).filter((entry) => entry.endsWith('.dist-info'))) {
    const origin = originOf(info);
    if (origin === undefined) continue;
    const copies: string[] = textAt(info, 'RECORD').match(/^[^,\n]+\.py(?=,)/gm) ?? [];
    const hasCopy = (file: string): boolean =>
      isWithin(origin, path.join(root, file)) &&
      !(searchesRoot && copies.includes(file)) &&
      copies.some((copy) => path.posix.basename(copy) === path.posix.basename(file));
    const source = sources.find(hasCopy);
    if (source === undefined) continue;
    const message = l10n.t(
      'The check imports an installed copy of {0}, which lacks these changes. Install the project with "pip install -e", and check again.',
      source,
    );
    return [{ kind: 'stale-output', message }];
  }
  return [];
}

function originOf(info: string): string | undefined {
  return orUndefined(() =>
    fs.realpathSync.native(fileURLToPath(copySchema.parse(JSON.parse(textAt(info, 'direct_url.json'))).url)),
  );
}
