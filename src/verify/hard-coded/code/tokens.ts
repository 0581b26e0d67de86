// Cuts source code into tokens, nested by brackets. One tokenizer serves all languages, so it is only approximate.

export interface Token {
  /** A 'constant' is true, false or null, however the language spells it. A 'template' is a string with code in it. */
  kind: 'word' | 'number' | 'string' | 'constant' | 'template' | 'symbol' | 'group';
  /** A literal's value, or a group's opening bracket. */
  text: string;
  /** What is between a group's brackets. */
  inner: Token[];
  /** Counted from 1. */
  line: number;
  /** Offsets in the source. */
  start: number;
  end: number;
  startsLine: boolean;
  /** The indent of the line on which the token begins. */
  indent: number;
}

const CODE = /\.([cm]?[jt]sx?|py|rs|go|java|kt|scala|swift|dart|rb|cs|php|c|h|cc|cpp|hpp)$/;
const MAX_DEPTH = 60;

const HASH_COMMENT = /#.*/;
const SLASH_COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/;
const STRING =
  /(?:[rRbBuUfF]{1,2}|[$@])?(?:"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*')|`(?:\\[^]|[^`\\])*`/;
/** Rust's strings span lines, and its single quote also begins a lifetime. */
const RUST_STRING = /b?r#+"[^]*?(?:"#+|$)|b?r"[^"]*"|b?"(?:\\[^]|[^"\\])*"|b?'(?:\\[^']+|\\'|[^'\\])'/;
const GO_STRING = /`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/;
const NUMBER = /0[xob][\da-fA-F_]+|\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][-+]?\d+)?/;
const WORD = /[\p{L}_$@][\p{L}\d_$]*/u;
/** An escaped quote opens no string. Otherwise each one in a string that never closes would be read to the end. */
const SYMBOL = /\\["'`]|[=!]==?|=>|->|:=|::|&&|\|\||\?[.?]|\+\+|--|\.\.[.=]?|[-+*/%|&<>]=|\S/u;
const REGEX_LITERAL = /\/(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,500}\/[a-z]*/y;
const CONSTANT = /^(?:[tT]rue|[fF]alse|null|nil|None|NULL|undefined)$/;
const BEFORE_VALUE = /^(?:return|case|when|then|else|in|and|or|assert\w*)$/;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' };

export function isCodePath(path: string): boolean {
  return CODE.test(path);
}

/** Comments are left out. */
export function tokenize(source: string, path: string): Token[] {
  const pattern = patternFor(path);
  const hasRegexLiterals = /\.([cm]?[jt]sx?|rb)$/.test(path);
  const root: Token[] = [];
  const open: Token[] = [];
  let line = 1;
  let indent = 0;
  let startsLine = true;
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const [, space, comment, string, number, word] = match;
    const siblings = open.at(-1)?.inner ?? root;
    let raw = match[0];
    const add = (kind: Token['kind'], text: string): Token => {
      const token = { kind, text, inner: [], line, start: match.index, end: pattern.lastIndex, startsLine, indent };
      siblings.push(token);
      return token;
    };

    if (space !== undefined || comment !== undefined) {
      if (space?.includes('\n')) {
        startsLine = true;
        indent = space.length - space.lastIndexOf('\n') - 1;
      }
    } else {
      if (string !== undefined) add(hasCode(string, path) ? 'template' : 'string', contentOf(string, path));
      else if (number !== undefined) add('number', String(Number(number.replaceAll('_', '')) * takeSign(siblings)));
      else if (word !== undefined) add(CONSTANT.test(word) ? 'constant' : 'word', spelling(word));
      else if ('([{'.includes(raw) && open.length < MAX_DEPTH) open.push(add('group', raw));
      else if (')]}'.includes(raw)) {
        const group = open.pop();
        if (group) group.end = pattern.lastIndex;
      } else if (raw === '/' && hasRegexLiterals && expectsValue(siblings.at(-1))) {
        REGEX_LITERAL.lastIndex = match.index;
        raw = REGEX_LITERAL.exec(source)?.[0] ?? raw;
        pattern.lastIndex = match.index + raw.length;
        add('template', raw);
      } else add('symbol', raw);
      startsLine = false;
    }
    if (raw.includes('\n')) line += raw.split('\n').length - 1;
  }
  return root;
}

function patternFor(path: string): RegExp {
  const comment = /\.(py|rb)$/.test(path) ? HASH_COMMENT : SLASH_COMMENT;
  const string = path.endsWith('.rs') ? RUST_STRING : path.endsWith('.go') ? GO_STRING : STRING;
  // A number may end in its type, as in 5u32 and 5n.
  const parts = [`(\\s+)`, `(${comment.source})`, `(${string.source})`, `(${NUMBER.source})\\w*`, `(${WORD.source})`];
  return new RegExp([...parts, SYMBOL.source].join('|'), 'gu');
}

function spelling(word: string): string {
  if (!CONSTANT.test(word)) return word;
  return /^[tf]/i.test(word) ? word.toLowerCase() : 'null';
}

function expectsValue(previous: Token | undefined): boolean {
  if (previous?.kind === 'word') return BEFORE_VALUE.test(previous.text);
  return !previous || (previous.kind === 'symbol' && previous.text !== '<');
}

/** Takes away the minus before a number, unless it subtracts. */
function takeSign(siblings: Token[]): 1 | -1 {
  const minus = siblings.at(-1);
  if (minus?.kind !== 'symbol' || minus.text !== '-' || !expectsValue(siblings.at(-2))) return 1;
  siblings.pop();
  return -1;
}

function hasCode(string: string, path: string): boolean {
  if (/^(r?f|\$)/i.test(string)) return string.includes('{');
  if (string.startsWith('`')) return !path.endsWith('.go') && string.includes('${');
  return /\.(rb|php|kt)$/.test(path) && /^".*(#\{|\$[{a-z])/.test(string);
}

function contentOf(string: string, path: string): string {
  const [opening = '', prefix = '', hashes = '', quote = ''] = /^([\w$@]*)(#*)("""|'''|.)/.exec(string) ?? [];
  const content = string.slice(opening.length, -(quote + hashes).length);
  if (/[r@]/i.test(prefix) || (quote === '`' && path.endsWith('.go'))) return content;
  return content.replace(/\\([^])/g, (_, letter: string) => ESCAPES[letter] ?? letter);
}
