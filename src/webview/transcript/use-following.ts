import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

const NEAR_END_PX = 8;

/** Keeps a scroller at its end as its one child grows, until the user scrolls up. Returns a way back to the end. */
export function useFollowing(
  scroller: RefObject<HTMLElement | null>,
  onChange?: (isFollowing: boolean) => void,
): () => void {
  const isFollowing = useRef(true);
  const jumpToEnd = (): void => {
    isFollowing.current = true;
    onChange?.(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    let top = element.scrollTop;
    const isAtEnd = (): boolean => element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
    element.addEventListener('scroll', () => {
      // Content that grew between a jump and its scroll event is not the user leaving the end.
      if (isAtEnd()) isFollowing.current = true;
      else if (element.scrollTop < top) isFollowing.current = false;
      top = element.scrollTop;
      onChange?.(isFollowing.current);
    });
    const observer = new ResizeObserver(() => {
      // Content that comes to fit is at its end without any scroll event.
      if (isFollowing.current || isAtEnd()) jumpToEnd();
    });
    for (const box of [element, element.firstElementChild]) observer.observe(box);
    return () => observer.disconnect();
  }, []);
  return jumpToEnd;
}
