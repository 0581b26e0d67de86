/** The usual names of this machine, spelled as in a URL. */
export const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];
