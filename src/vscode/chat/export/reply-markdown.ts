// A model's Markdown, made fit to stand inside a larger document. As in the chat, HTML is text and an image is a link.
import MarkdownIt, { type Token } from 'markdown-it';
import { withLineFeeds } from '../../../text/line-ends.js';
import { fenced } from '../../../text/markdown.js';

const withoutHtml = new MarkdownIt({ html: false });
const withHtml = new MarkdownIt({ html: true });

/** The document's own headings have the first two levels. */
const OWN_LEVELS = 2;
/** Escapes and code spans are matched only so that nothing inside them is. */
const ACTIVE =
  /\\[^]|(?<!`)(`+)(?!`)(?:(?!\n[ \t]*\n)[^])*?(?<!`)\1(?!`)|(<(?=[a-z/!?])|!(?=\[)|\$(?=\$)|(?<=^[ \t]*)\[(?=[^\]]+\]:))/gim;

/** What cannot be made safe is kept as a block of code. */
export function containedReply(reply: string): string {
  const text = withLineFeeds(reply.trim());
  const tamed = withFenceClosed(withMarkupEscaped(withHeadingsLowered(text)));
  return staysInside(tamed) ? tamed : fenced(text, 'markdown');
}

function withHeadingsLowered(text: string): string {
  const lines = text.split('\n');
  const tokens = withoutHtml.parse(text, {});
  for (const [at, { type, level, tag, map }] of [...tokens.entries()].reverse()) {
    if (type !== 'heading_open' || level > 0 || !map) continue;
    const marks = '#'.repeat(Math.min(6, Number(tag.slice(1)) + OWN_LEVELS));
    lines.splice(map[0], map[1] - map[0], `${marks} ${tokens[at + 1]?.content.replaceAll('\n', ' ') ?? ''}`);
  }
  return lines.join('\n');
}

function withMarkupEscaped(text: string): string {
  const lines = text.split('\n');
  const blocksOfCode = withoutHtml.parse(text, {}).filter(({ type }) => type === 'fence' || type === 'code_block');
  const pieces: string[] = [];
  const theEnd: [number, number] = [lines.length, lines.length];
  let done = 0;
  for (const [start, end] of [...blocksOfCode.flatMap(({ map }) => (map ? [map] : [])), theEnd]) {
    const prose = lines.slice(done, start).join('\n');
    if (start > done) pieces.push(prose.replace(ACTIVE, (all, _, active?: string) => (active ? `\\${active}` : all)));
    pieces.push(...lines.slice(start, end));
    done = end;
  }
  return pieces.join('\n');
}

/** A reply can be cut short inside a block of code. */
function withFenceClosed(text: string): string {
  const last = tokensWithSequel(text).at(-1);
  return last?.type === 'fence' ? `${text}\n${last.markup}` : text;
}

function staysInside(text: string): boolean {
  const definitions: { references?: object } = {};
  const tokens = tokensWithSequel(text, definitions);
  const all = tokens.flatMap((token) => [token, ...(token.children ?? [])]);
  const isActive = ({ type }: Token): boolean => type === 'image' || type.startsWith('html_');
  return tokens.at(-1)?.type === 'hr' && !definitions.references && !all.some(isActive);
}

/** A rule stands for the rest of the document. It is the last token unless the text swallows it. */
function tokensWithSequel(text: string, definitions = {}): Token[] {
  return withHtml.parse(`${text}\n\n***`, definitions);
}
