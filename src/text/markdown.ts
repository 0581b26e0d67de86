// Puts text into Markdown so that it stays text, and cannot end or change what is around it.

const LINE_BREAK = /\r\n?|\n/;
/** An underscore inside a word, and an ampersand that starts no entity, mean nothing. */
const INLINE_MARKUP = /[\\`*[\]<>~|$#]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;

/** The fence is longer than any run of backticks in the text. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export function fenced(text: string, language = 'text'): string {
  return `${fenceFor(text, 3)}${language}\n${text}\n${fenceFor(text, 3)}`;
}

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const space = text.includes('`') ? ' ' : '';
  return `${fence}${space}${text.replace(/\s+/g, ' ') || ' '}${space}${fence}`;
}

/** On one line, and with no markup. */
export function escaped(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(INLINE_MARKUP, '\\$&')
    .replace(/^[-+=:]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

/** Keeps the lines as they are. Text whose spacing matters, such as pasted code, becomes a block of code. */
export function literal(text: string): string {
  const lines = text.trimEnd().split(LINE_BREAK);
  if (lines.some((line) => /^\s+\S|^```|\S(\t| {3})\s*\S/.test(line))) return fenced(lines.join('\n'));
  return lines
    .map(escaped)
    .join('\n')
    .replace(/(?<=.)\n(?=.)/g, '  \n');
}

export function quoted(markdown: string): string {
  return markdown
    .split(LINE_BREAK)
    .map((line) => (line ? `> ${line}` : '>'))
    .join('\n');
}

/** For one line of HTML. */
export function html(text: string): string {
  return text.replace(/\s+/g, ' ').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** `summary` is HTML, and `content` is Markdown. */
export function folded(summary: string, content: string): string {
  return `<details>\n<summary>${summary}</summary>\n\n${content}\n\n</details>`;
}
