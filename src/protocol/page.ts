// All that the chat page and the extension host know of each other.
export type * from './transcript/items.js';
export type * from './page/messages.js';
export * from './page/plan-edit.js';
export * from './page/status.js';
export type * from './page/agents.js';
export type * from './page/learning.js';
