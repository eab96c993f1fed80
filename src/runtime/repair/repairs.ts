import type { ToolError } from '../../shared/errors.js';
import { cut } from '../../shared/text.js';

const MAX_LISTED = 20;

/** The way to a value in the arguments. */
export type Path = (string | number)[];

export const nameOf = (path: Path): string => cut(path.join('.'), 100);

/** What was put right in one call. */
export class Repairs {
  readonly notes: string[] = [];
  count = 0;

  add(note: string): void {
    this.count++;
    if (this.notes.length < MAX_LISTED && !this.notes.includes(note)) this.notes.push(note);
  }
}

/** Thrown for arguments that have no reading, or more than one. */
export class Unreadable extends Error {
  readonly code: ToolError['code'];

  constructor(message: string, code: ToolError['code'] = 'invalid_arguments') {
    super(message);
    this.code = code;
  }
}
