/** How the chat shows the calls of a tool. */
export interface ToolLabel {
  /** The name of a codicon. */
  icon: string;
  /** Stands before the call's subject. */
  verb: string;
  /** What the number in a display of the kind 'count' counts. Default: 'files'. */
  counts?: 'lines' | 'matches' | 'tools';
  /** The row offers to open the call's file. */
  opensFile?: true;
  /** The row shows the end of the output, as a terminal does. */
  followsOutput?: true;
}
