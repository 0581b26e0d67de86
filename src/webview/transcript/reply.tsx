import type { JSX } from 'preact';
import { memo } from 'preact/compat';
import { useRef } from 'preact/hooks';
import * as l10n from '@vscode/l10n';
import type { ReplyItem } from '../../protocol/transcript/items.js';
import { post } from '../host.js';
import { blocksOf, type Block } from './markdown.js';
import { Reasoning } from './remarks.js';
import { useFileLinks } from './use-file-links.js';

const COPIED_MS = 1500;

export function Reply({ item: { text, reasoning, state } }: { item: ReplyItem }): JSX.Element {
  const body = useRef<HTMLDivElement>(null);
  const isStreaming = state === 'streaming';
  const drawn = useRef({ text: '', blocks: [] as Block[] });
  const hasGrown = isStreaming && text.startsWith(drawn.current.text);
  drawn.current = { text, blocks: blocksOf(text, hasGrown ? drawn.current.blocks : []) };
  useFileLinks(body, isStreaming ? undefined : text);
  return (
    <>
      {reasoning && <Reasoning text={reasoning} isStreaming={isStreaming && !text} />}
      {text.trim() && (
        <div class="reply">
          <div class="markdown" ref={body} onClick={copyCode}>
            {drawn.current.blocks.map((block) => (
              <MarkdownBlock block={block} isFinal={!isStreaming} />
            ))}
          </div>
          {state === 'cut' && <div class="tag">{l10n.t('Cut short')}</div>}
        </div>
      )}
    </>
  );
}

/** A link in brackets may be defined further down, so a block that has one is drawn again at the end. */
const MarkdownBlock = memo(
  (props: { block: Block; isFinal: boolean }): JSX.Element => (
    <div dangerouslySetInnerHTML={{ __html: props.block.render() }} />
  ),
  (was, is) => was.block.source === is.block.source && (was.isFinal === is.isFinal || !is.block.source.includes('][')),
);

function copyCode({ target }: MouseEvent): void {
  const button = target instanceof Element ? target.closest('.copy') : null;
  const text = button?.previousElementSibling?.textContent;
  if (!button || !text) return;
  post({ type: 'copy', text: text.replace(/\n$/, '') });
  const show = (icon: string, label: string): void => {
    button.firstElementChild?.setAttribute('class', `codicon codicon-${icon}`);
    button.ariaLabel = label;
  };
  show('check', l10n.t('Copied'));
  setTimeout(() => show('copy', l10n.t('Copy Code')), COPIED_MS);
}
