// All that the chat page and the extension host know of each other.
export type * from './protocol/items.js';
export type * from './protocol/messages.js';
export * from './protocol/plan-edit.js';
export * from './protocol/status.js';
export type * from './protocol/agents.js';
export type * from './protocol/learning.js';
