/** Why a request to a model failed, in a form that the chat can put into its own words. */
export type RequestFailure =
  | { kind: 'rate-limit' | 'unreachable' | 'broke-off' | 'key' | 'not-found' | 'request' | 'quota' | 'overflow' }
  | { kind: 'status'; status: number }
  /** The model sent nothing for this long: before its reply, or in the middle of it. */
  | { kind: 'no-start' | 'silence'; ms: number };
