/** The key code of a key that an input method has taken. Safari ends the composition before it tells of the Enter. */
const INPUT_METHOD = 229;

export function isComposing(event: KeyboardEvent): boolean {
  // oxlint-disable-next-line typescript/no-deprecated
  return event.isComposing || event.keyCode === INPUT_METHOD;
}

/** The key handler of a box in which a message is edited: Enter ends that, and Escape calls it off. */
export function onEnterOrEscape(onEnter: () => void, onEscape: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (isComposing(event) || event.shiftKey || (event.key !== 'Enter' && event.key !== 'Escape')) return;
    event.preventDefault();
    (event.key === 'Enter' ? onEnter : onEscape)();
  };
}
