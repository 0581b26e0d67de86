// Files that hold both a part of the product and a part of its check.
import { parse } from 'jsonc-parser';

/** A file's lines, split into the check's own lines and the rest. */
interface Lines {
  own: string[];
  rest: string[];
}
type Split = (text: string) => Lines;

const MANIFEST_KEYS =
  /^(?:scripts|config|workspaces|jest|mocha|ava|tap|vitest|c8|nyc|eslintConfig|eslintIgnore|prettier)$/;
const CHECK_SECTION =
  /^\[+(?:tool[.:])?(?:pytest|coverage|tox|testenv|mypy|pyright|ruff|flake8|pylint|black|test\]|profile\.|(?:workspace\.)?lints)/;
const CHECK_SETTING = /^(?:test|doctest|harness|autotests|default-members|members|exclude)\s*=/;

const SPLITS: [file: RegExp, side: 'test' | 'check', Split][] = [
  [/(^|\/)package\.json$/, 'check', splitManifest],
  [/(^|\/)(pyproject\.toml|setup\.cfg|Cargo\.toml)$/, 'check', splitSections],
  [/\.rs$/, 'test', splitRust],
];

export function splitFor(path: string, runsDoctests: boolean): { side: 'test' | 'check'; split: Split } | undefined {
  if (runsDoctests && /\.(py|rst|md|txt)$/.test(path)) return { side: 'test', split: splitDoctests };
  const found = SPLITS.find(([file]) => file.test(path));
  return found && { side: found[1], split: found[2] };
}

function splitManifest(text: string): Lines {
  const entries = Object.entries((parse(text) as object | undefined) ?? {});
  return { own: entries.filter(([key]) => MANIFEST_KEYS.test(key)).map((entry) => JSON.stringify(entry)), rest: [] };
}

function splitSections(text: string): Lines {
  let isInside = false;
  return sorted(text, (line) => {
    if (/^\[+[\w.:"' -]+\]+\s*(#.*)?$/.test(line)) isInside = CHECK_SECTION.test(line);
    return isInside || CHECK_SETTING.test(line);
  });
}

/** Each item under a test attribute, and each example in a doc comment. */
function splitRust(text: string): Lines {
  let depth = 0;
  let isInItem = false;
  let isInExample = false;
  const { own, rest } = sorted(text, (line) => {
    if (/^\/\/[/!]\s*```/.test(line)) {
      isInExample = !isInExample;
      return true;
    }
    isInExample &&= /^\/\/[/!]/.test(line);
    isInItem ||= /^#!?\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:test|rstest)\b|ignore\b|should_panic\b)/.test(line);
    if (!isInItem) return isInExample;
    const code = line.replace(/"(?:\\.|[^"\\])*"|'\\?.'|\/\/.*/g, '').trim();
    depth += code.split('{').length - code.split('}').length;
    if (depth <= 0 && /[;}]$/.test(code)) {
      depth = 0;
      isInItem = false;
    }
    return true;
  });
  // A file of tests alone has imports too.
  return { own, rest: rest.filter((line) => !line.startsWith('use ')) };
}

function splitDoctests(text: string): Lines {
  let isInside = false;
  return sorted(text, (line) => (isInside = line.startsWith('>>>') || (isInside && !/^$|^("""|'''|```)/.test(line))));
}

/** `isOwn` gets every line in order, trimmed. Blank lines belong to neither part. */
function sorted(text: string, isOwn: (line: string) => boolean): Lines {
  const parts: Lines = { own: [], rest: [] };
  for (const line of text.split('\n').map((whole) => whole.trim())) {
    const part = isOwn(line) ? parts.own : parts.rest;
    if (line) part.push(line);
  }
  return parts;
}
