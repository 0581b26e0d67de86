/** What a command took away of the user's uncommitted work in one file. It is logged just before the change itself. */
export interface RemovedWork {
  path: string;
  /** Keys of the user's lines that are gone, joined by spaces. */
  removed: string;
  /** Keys of committed lines that the user had taken out, and that are back. */
  restored: string;
  /** An earlier command moved the work to this file, and the change that follows is this file's. */
  movedTo?: string | undefined;
  /** The user had changed the executable bit. */
  includesMode?: true | undefined;
}
