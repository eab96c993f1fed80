// These two show where a guardrail goes. Patterns would not hold back a model that meant to get around them.
import type { CallInfo, ToolResult, Verdict } from 'toolpool';

const INNER_SCRIPT = /\b(?:ba)?sh\s+-\w*c\s+(['"])(.*?)\1/gs;
/** What the shell does not run: a here-document, quoted text and a comment. */
const MERE_TEXT = /<<-?\s*(['"]?)(\w+)\1.*?^\t*\2$|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*/gms;
/** After these first words, a later one names a command. */
const LEADS_TO_COMMAND = /^(?:[{!]|if|then|else|do|time|env|command|sudo|xargs|find|\w+=.*)$/;

function isRecursiveRemoval(command: string): boolean {
  const words = command.trim().split(/\s+/);
  const at = words.findIndex((word) => /(?:^|\/)rm$/.test(word));
  if (at < 0 || (at > 0 && !LEADS_TO_COMMAND.test(words[0]!))) return false;
  return words.slice(at).some((word) => /^(?:-[a-z]*r[a-z]*|--recursive)$/i.test(word));
}

export function noRecursiveRemoval({ name, arguments: args }: CallInfo): Verdict {
  if (name !== 'shell') return;
  const script = [args.commands].flat().join('\n').replace(INNER_SCRIPT, ';$2;').replace(MERE_TEXT, '_');
  if (script.split(/[;&|()`\n]/).some(isRecursiveRemoval)) {
    return { reject: 'Recursive removal is not allowed. Remove files by name.' };
  }
}

/** Not a package's version, as in `zod@4.x`, nor an image's scale, as in `logo@2x.png`. */
const EMAIL = /\w@(?!\d+\.[\dx]\d*\b|\dx\.)(?:[\p{L}\d-]+\.)+\p{L}{2,}/u;

export function noEmailAddresses(_call: CallInfo, { content }: ToolResult): Verdict {
  if (EMAIL.test(content)) {
    return {
      reject: 'The result held email addresses, so it was withheld. Leave them out, or the user can allow them.',
    };
  }
}
