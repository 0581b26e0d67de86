import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { pathWithin } from '../../draft/files/paths.js';
import { platform } from '../../platform/platform.js';
import type { SourceLocation } from '../../protocol/events/verdicts.js';
import { escapeRegExp } from '../../text/patterns.js';

/** Stack frames in the runtime or in a library can be most of a failure's text, and say nothing of its cause. */
const FOREIGN_FRAME =
  /^[ \t]*(?:at |❯ )?[^\n]{0,200}?(?:\bnode:[\w/]+|[/\\]node_modules[/\\]\S+):\d+:\d+\)?(?: \{)?\n|^ *at .* \(ext:\S+\)\n|^ *(?:at )?(?:async Promise\.\w+ \(index \d+\)|new Promise \(<anonymous>\)|Array\.\w+ \(<anonymous>\))\n/gm;
const FOREIGN_PATH = /(^|\/)(node_modules|site-packages|vendor|\.venv|\.cargo)\//;
const PLACE = /File "([^"]+)", line (\d+)|(?:^|[\s('"])((?:\w:)?[\w./\\@+~-]+\.[a-z]\w{0,5})(?::(?:line )?|\()(\d+)/gm;

/** What a runner says of a failure, without its noise and with paths as the model knows them. */
export function tidyFailure(text: string, root: string): string {
  const lines = relativeTo(root, `${text}\n`)
    .replace(FOREIGN_FRAME, '')
    .split('\n')
    .filter((line) => line.trim() !== '');
  const indent = lines.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  return lines.map((line) => line.slice(indent).trimEnd()).join('\n');
}

/** The first place in the project that a failure names. */
export function placeIn(text: string, root: string): SourceLocation | undefined {
  // Where a test is declared says less than where it failed.
  const declaredLast = text.replace(/^( *location: .*\n)([^]*)/m, '$2\n$1');
  for (const [, quoted, quotedLine, plain = '', line] of relativeTo(root, declaredLast).matchAll(PLACE)) {
    const file = pathWithin(root, path.resolve(root, quoted ?? plain));
    if (file && !FOREIGN_PATH.test(file)) return { path: file, line: Number(quotedLine ?? line) };
  }
  return undefined;
}

/** On Windows, programs write the root with either slash and in either case. */
export function relativeTo(root: string, text: string): string {
  const starts = [`${pathToFileURL(root).href}/`, root + path.sep, `${root.replaceAll(path.sep, '/')}/`];
  return text.replace(new RegExp(starts.map(escapeRegExp).join('|'), platform.isPosix ? 'g' : 'gi'), '');
}
