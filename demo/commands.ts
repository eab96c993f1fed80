// The commands that the scripted model takes from the message box.

export interface ScriptedCall {
  name: string;
  args: object;
  /** Default: a good one. `null` sends none. */
  id?: string | null;
}

const COMMENTS = /^(?:\s+|--.*|\/\*[^]*?\*\/)+/;
/** Whole phrases, since a sentence too may start with "Create" or "Update". */
const WRITES = [
  /^(?:(?:insert|replace)\s+(?:or|into)|update\s.+\sset|delete\s+from)\s/is,
  /^(?:create|drop|alter)\s+(?:(?:unique|virtual)\s+)?(?:table|index|view|trigger)\s/i,
  /^with\s.+\)\s*(?:insert|replace|update|delete)\s/is,
  /^begin(?:\s+\w+){0,2}\s*;/i,
];
const READS = /^(?:select|with|pragma|explain|values)\b/i;
/** SQL with a slip in its first word, which SQLite should get to complain of: in capitals, or with SQL's punctuation. */
const LOOKS_LIKE_SQL = /^[A-Z]{4,}\s+\S|^[sS][eElL]\w*\s.+\s(?:from|FROM)\s|\*\s*(?:from|FROM)\s|;$/s;

function sql(text: string): ScriptedCall | undefined {
  const bare = text.replace(COMMENTS, '');
  if (WRITES.some((pattern) => pattern.test(bare))) return { name: 'sql_write', args: { sql: text } };
  if (READS.test(bare) || LOOKS_LIKE_SQL.test(bare)) return { name: 'sql_query', args: { sql: text } };
}

const PREFIXED: [RegExp, (...parts: string[]) => ScriptedCall][] = [
  [/^\$\s*(.+)/s, (command) => ({ name: 'shell', args: { commands: [command] } })],
  [/^js:\s*(.+)/is, (code) => ({ name: 'run_javascript', args: { code } })],
  // The first line keeps its indentation, if the code starts on a line of its own.
  [/^py:(?:[ \t]*\n|[ \t]*)(.+)/is, (code) => ({ name: 'run_python', args: { code } })],
  [
    /^\/(?!\*)(.+?)\/([a-z]*)(?:\s+(\S*\w\.\w+))?$/s,
    (pattern, flags, path) => ({ name: 'search_text', args: { pattern, flags: flags || undefined, path } }),
  ],
];

export function callFor(message: string): ScriptedCall | undefined {
  for (const [pattern, toCall] of PREFIXED) {
    const match = pattern.exec(message);
    if (match) return toCall(...match.slice(1));
  }
  return sql(message);
}
