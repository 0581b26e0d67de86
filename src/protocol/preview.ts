// The preview of the draft's app, and what passes between its page and the editor.

export interface PreviewOptions {
  /** Default: the server that the model has started, or else the project's own dev server. */
  command?: string | undefined;
  /** The host by which a port forwarder reaches the preview. Requests for any other host but localhost are refused. */
  forwardedHost?: string | undefined;
}

export interface PreviewState {
  /** Where the user's machine can open the page that was loaded last. */
  url: string;
  /** Rises when the draft has changed and the app has no hot reload of its own, so that the page must be loaded again. */
  version: number;
}

export type PreviewRequest = { type: 'ready' } | { type: 'open-outside' };

/** `origin` leads to the preview through the editor's port forwarding. The page shows `path`, and loads it if `version` is new. */
export interface PreviewUpdate {
  origin: string;
  path: string;
  version: number;
}
