import type { InsightsRequest } from '../../protocol/insights.js';

const editor = acquireVsCodeApi();

export function post(request: InsightsRequest): void {
  editor.postMessage(request);
}
