// The file systems of macOS and Windows accept several spellings of a name, and an event may have any of them.

/** The same for names that differ only in case or in their Unicode form. */
export function foldName(name: string): string {
  return name.normalize('NFD').toLowerCase().toUpperCase().normalize('NFD');
}

/** Whether this may be the 8.3 name that Windows has made for another, such as PROGRA~1. */
export function mayBeShortName(name: string): boolean {
  return /^[^.]{0,6}~\d{1,6}(\.[^.]{1,3})?$/.test(name);
}

/** Each file system has its own tables for the case and form of letters beyond ASCII, and `foldName` may differ. */
export function mayFoldOtherwise(name: string): boolean {
  return /[^ -~]/.test(name);
}
