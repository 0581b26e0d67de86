import { useLayoutEffect } from 'preact/hooks';
import type { HostMessage, Lookups } from '../protocol/page/messages.js';
import type { PageMessage, PageRequest } from '../protocol/page/requests.js';
import type { PageAction, SessionKey } from '../protocol/page/status.js';
import type { Answer } from '../protocol/questions.js';

const editor = acquireVsCodeApi();
/** The session on the screen. Every request names it. */
let session: SessionKey = null;
let lookups = 0;

export function post(request: PageRequest): void {
  editor.postMessage({ ...request, session } satisfies PageMessage);
}

export function shownSession(): SessionKey {
  return session;
}

export function act(action: PageAction): void {
  post({ type: 'act', action });
}

export function answer(id: string, given: Answer, acceptFirst?: string[]): void {
  post({ type: 'answer', id, answer: given, acceptFirst });
}

/** Undefined if the host could not find out. */
export function lookUp<What extends keyof Lookups>(what: What, ...texts: string[]): Promise<Lookups[What] | undefined> {
  const id = ++lookups;
  post({ type: 'look-up', id, what, texts });
  return new Promise((resolve) => {
    const stop = listen((message) => {
      if (message.type !== 'found' || message.id !== id) return;
      stop();
      resolve(message.value as Lookups[What] | undefined);
    });
  });
}

/** Listens to the host for as long as a component is mounted. `listener` is taken once. */
export function useHostMessages(listener: (message: HostMessage) => void): void {
  useLayoutEffect(() => listen(listener), []);
}

function listen(listener: (message: HostMessage) => void): () => void {
  const onMessage = ({ data, origin }: MessageEvent<HostMessage>): void => {
    if (origin !== window.origin) return;
    if (data.type === 'update') session = data.session;
    listener(data);
  };
  window.addEventListener('message', onMessage);
  return () => window.removeEventListener('message', onMessage);
}
