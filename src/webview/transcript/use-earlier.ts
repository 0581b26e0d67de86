import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const PAGE = 40;
const NEAR_TOP_PX = 200;

/** Only the end of a long transcript is drawn, and more as the user scrolls up. `start` is the first item to draw. */
export function useEarlier(
  scroller: RefObject<HTMLElement | null>,
  count: number,
  isFollowing: boolean,
): { start: number; showEarlier: () => void } {
  const [wanted, setWanted] = useState(count - PAGE);
  const fromEnd = useRef<number | undefined>(undefined);
  const start = Math.max(0, Math.min(wanted, count - PAGE));
  const showEarlier = (): void => {
    const element = scroller.current;
    if (!element || start === 0) return;
    fromEnd.current = element.scrollHeight - element.scrollTop;
    setWanted(start - PAGE);
  };

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    if (fromEnd.current !== undefined) element.scrollTop = element.scrollHeight - fromEnd.current;
    fromEnd.current = undefined;
    const onScroll = (): unknown => element.scrollTop < NEAR_TOP_PX && showEarlier();
    element.addEventListener('scroll', onScroll);
    return () => element.removeEventListener('scroll', onScroll);
  }, [start]);
  // A chat that is open all day lets go of what has long scrolled out of sight.
  useLayoutEffect(() => {
    if (isFollowing && count - start > 5 * PAGE) setWanted(count - 2 * PAGE);
  }, [count]);
  return { start, showEarlier };
}
