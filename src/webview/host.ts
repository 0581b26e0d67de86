import { useLayoutEffect } from 'preact/hooks';
import type { Action, HostMessage, PageMessage, PageRequest, SessionKey } from './protocol.js';

const editor = acquireVsCodeApi();
/** The session on the screen. Every request names it. */
let session: SessionKey = null;

export function post(request: PageRequest): void {
  editor.postMessage({ ...request, session } satisfies PageMessage);
}

export function act(action: Action): void {
  post({ type: 'act', action });
}

/** Listens to the host for as long as a component is mounted. `listener` is taken once. */
export function useHostMessages(listener: (message: HostMessage) => void): void {
  useLayoutEffect(() => {
    const onMessage = ({ data, origin }: MessageEvent<HostMessage>): void => {
      if (origin !== window.origin) return;
      if (data.type === 'update') session = data.session;
      listener(data);
    };
    window.addEventListener('message', onMessage);
    return () => window.removeEventListener('message', onMessage);
  }, []);
}
