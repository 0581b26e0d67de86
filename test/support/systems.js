// Wrap `it` or `describe` for a test of what only some systems have.
const only = (holds) => (define) => (holds ? define : define.skip);

/** Modes, links that need no privilege, and names that Windows forbids. */
export const onPosix = only(process.platform !== 'win32');
export const onLinux = only(process.platform === 'linux');
