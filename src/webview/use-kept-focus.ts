import type { RefObject } from 'preact';
import { useEffect } from 'preact/hooks';
import { useHostMessages } from './host.js';

/** Focuses the input box when the page gets the focus, or when the focused element is removed. */
export function useKeptFocus(box: RefObject<HTMLElement | null>): void {
  useHostMessages(({ type }) => type === 'focus' && box.current?.focus());
  useEffect(() => {
    let holder: Element | null = null;
    const takeFocus = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) box.current?.focus();
    };
    const observer = new MutationObserver(() => holder?.isConnected === false && takeFocus());
    observer.observe(document.body, { childList: true, subtree: true });
    const ended = new AbortController();
    document.addEventListener('focusin', () => (holder = document.activeElement), { signal: ended.signal });
    window.addEventListener('focus', takeFocus, { signal: ended.signal });
    takeFocus();
    return () => {
      observer.disconnect();
      ended.abort();
    };
  }, []);
}
