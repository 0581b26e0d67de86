const DOUBLE_CLICK_MS = 500;
const SAME_PLACE_PX = 6;

/**
 * A click on a button often brings another button under the pointer: the next approval, or the next file's Accept.
 * The second click of a double click must not press that button.
 */
export function ignoreDoubleClicks(): void {
  let last = { at: -Infinity, x: 0, y: 0 };
  const onClick = (event: MouseEvent): void => {
    const { target, detail, timeStamp: at, clientX: x, clientY: y } = event;
    if (detail === 0 || !(target instanceof Element) || !target.closest('.button, .icon-button')) return;
    if (at - last.at < DOUBLE_CLICK_MS && Math.hypot(x - last.x, y - last.y) < SAME_PLACE_PX) event.stopPropagation();
    last = { at, x, y };
  };
  document.addEventListener('click', onClick, { capture: true });
}
