export const EFFORTS = ['off', 'low', 'medium', 'high'] as const;

/** How much a model reasons before it answers. */
export type Effort = (typeof EFFORTS)[number];
