import { linux } from './linux/linux.js';
import { macOs } from './macos.js';
import type { Platform } from './types.js';
import { windows } from './windows/windows.js';

const PLATFORMS: Partial<Record<NodeJS.Platform, Platform>> = { darwin: macOs, win32: windows };

/** The system that Tiller runs on. */
export const platform = PLATFORMS[process.platform] ?? linux;
