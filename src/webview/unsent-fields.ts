import { post } from './host.js';

/** The host keeps the text of these, and of the fields inside them, itself. */
const KEPT = '.composer, [data-kept]';

/**
 * Tells the host what the user has typed into a card or an earlier message, and not yet sent. If the chat moves to another
 * page, the host puts that text into the input box.
 */
export function reportUnsentFields(): void {
  const edited = new Set<HTMLTextAreaElement>();
  let reported = '';
  const report = (): void => {
    for (const field of edited) if (!field.isConnected) edited.delete(field);
    const text = [...edited].flatMap(({ value }) => value.trim() || []).join('\n\n');
    if (text !== reported) post({ type: 'typed-elsewhere', text });
    reported = text;
  };
  document.addEventListener('input', ({ target }) => {
    if (target instanceof HTMLTextAreaElement && !target.closest(KEPT)) edited.add(target);
    report();
  });
  new MutationObserver(report).observe(document.body, { childList: true, subtree: true });
}
