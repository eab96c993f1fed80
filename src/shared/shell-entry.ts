/** One command's share of a shell call's `data.output`. */
export interface ShellEntry {
  stdout: string;
  stderr: string;
  outcome: { type: 'exit'; exit_code: number } | { type: 'timeout' };
}
