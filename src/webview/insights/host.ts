import type { InsightsRequest } from '../../protocol/page/learning.js';

const editor = acquireVsCodeApi();

export function post(request: InsightsRequest): void {
  editor.postMessage(request);
}
