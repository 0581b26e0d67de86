// Errors that say that an imported file is missing. A server also gives them for files that only the replica lacks.
import path from 'node:path';
import { statBelow } from '../draft/files/disk.js';
import { ancestorsOf, childOf } from '../draft/files/paths.js';
import { SecretPaths } from '../draft/files/secret-paths.js';
import type { CodeError } from '../protocol/events/code-errors.js';
import type { ServerKind } from './catalog.js';

const IS_MISSING =
  /cannot find module|could not be resolved|unresolved (module|import)|file not found|could not import/i;

export function isMissingImport({ message }: CodeError): boolean {
  return IS_MISSING.test(message);
}

/** Whether the error is about one of the user's files that `.tillerignore` keeps out of the replica. */
export function importsSecretPath(error: CodeError, { languages }: ServerKind, root: string): boolean {
  const named = isMissingImport(error) ? /['"`]([^'"`]+)['"`]/.exec(error.message)?.[1] : undefined;
  if (named === undefined) return false;
  // An alias, or the dots of a Python module, may start at any folder above the file.
  const steps = named.includes('/') ? named.replace(/^[@~#$]\w*\/|\.[cm]?jsx?$/g, '') : named.replaceAll('.', '/');
  const stems = ['', ...ancestorsOf(error.path)].map((folder) => path.posix.normalize(childOf(folder, `./${steps}`)));
  const endings = ['', ...Object.keys(languages).map((extension) => `.${extension}`)];
  const secretPaths = new SecretPaths(root);
  return stems
    .filter((stem) => !stem.startsWith('..'))
    .flatMap((stem) => endings.map((ending) => stem + ending))
    .some((file) => {
      const stats = statBelow(root, file);
      return stats !== undefined && secretPaths.has(file, stats.isDirectory());
    });
}
