import type { RefObject } from 'preact';
import { useEffect } from 'preact/hooks';
import { lookUp, post } from '../host.js';

const MAX_ASKED = 200;

/** Makes a link of each element below that has `data-path`, if that is a file. `content` is undefined while it changes. */
export function useFileLinks(parent: RefObject<HTMLElement | null>, content: string | undefined): void {
  useEffect(() => {
    const marked = Array.from(parent.current?.querySelectorAll<HTMLElement>('[data-path]') ?? []);
    if (content === undefined || marked.length === 0) return;
    const paths = [...new Set(marked.map(({ dataset }) => dataset.path ?? ''))].slice(0, MAX_ASKED);
    void lookUp('files', ...paths).then((files = []) => {
      for (const element of marked) {
        const { path = '', line } = element.dataset;
        if (!files.includes(path) || element.parentElement?.closest('a[href], [role="link"]')) continue;
        const open = (): void => post({ type: 'show-file', path, line: Number(line) || undefined });
        const onkeydown = ({ key }: KeyboardEvent): unknown => key === 'Enter' && open();
        Object.assign(element, { role: 'link', tabIndex: 0, title: path, onclick: open, onkeydown });
      }
    });
  }, [content]);
}
