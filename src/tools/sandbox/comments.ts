// The comments in a signature. Their text is someone else's, and must not be able to end them.
import { isObject, isText } from '../../shared/options.js';

const TAGS = [
  'default',
  'examples',
  'deprecated',
  'format',
  'pattern',
  'minLength',
  'maxLength',
  'multipleOf',
  'minimum',
  'exclusiveMinimum',
  'maximum',
  'exclusiveMaximum',
  'minItems',
  'maxItems',
  'uniqueItems',
];

/** With an `indent` it has lines of its own, and without one it stands before a type. */
export function toComment(parts: string[], indent?: string): string {
  const text = parts.filter(isText).join('\n').trim().replaceAll('*/', '*\\/');
  if (!text) return '';
  const lines = text.split(/\r\n|[\n\r\u2028\u2029]/);
  if (indent === undefined) return `/** ${lines.join(' ')} */ `;
  if (lines.length === 1) return `${indent}/** ${text} */\n`;
  return `${indent}/**\n${lines.map((line) => `${indent} * ${line}`.trimEnd()).join('\n')}\n${indent} */\n`;
}

/** What a type cannot say of a schema. */
export function notesOn(node: unknown): string[] {
  if (!isObject(node)) return [];
  // zod gives every integer the safe bounds, and spells out each format as a long pattern.
  const isNoise = (tag: string): boolean =>
    (tag === 'pattern' && 'format' in node) ||
    (/^m..imum$/.test(tag) && Math.abs(node[tag] as number) === Number.MAX_SAFE_INTEGER);
  const tags = TAGS.filter((tag) => tag in node && !isNoise(tag)).map((tag) => `@${tag} ${JSON.stringify(node[tag])}`);
  if ([node.type].flat().includes('integer')) tags.unshift('@integer');
  return [[node.description, node.title].find(isText) ?? '', tags.join(' ')];
}
