import type { InsightsRequest } from '../../protocol/page.js';

const editor = acquireVsCodeApi();

export function post(request: InsightsRequest): void {
  editor.postMessage(request);
}
