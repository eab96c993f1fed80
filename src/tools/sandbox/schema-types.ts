// Writes a JSON Schema as a TypeScript type. What a type cannot say goes into comments.
import { isObject } from '../../shared/options.js';
import { alternativesOf, propertiesOf, requiredOf, resolveRef, valuesOf } from '../../shared/schema-branches.js';
import type { SchemaNode } from '../../shared/schema-branches.js';
import { notesOn, toComment } from './comments.js';

/** Past this a type is `unknown`, which bounds the stack and the indentation. */
const MAX_LEVELS = 40;
const OBJECT_KEYWORDS = ['properties', 'required', 'additionalProperties', 'patternProperties'];

/** A bare `new(…)` would declare a constructor. */
export const toKey = (name: string): string =>
  /^[A-Za-z_$][\w$]*$/.test(name) && name !== 'new' ? name : JSON.stringify(name);

/** A type's text, and whether it needs brackets inside a tighter one. */
interface Type {
  text: string;
  isCompound?: boolean;
}

const UNKNOWN: Type = { text: 'unknown' };
const NEVER: Type = { text: 'never' };
const tight = ({ text, isCompound }: Type): string => (isCompound ? `(${text})` : text);

function combine(types: Type[], operator: '|' | '&'): Type {
  const neutral = operator === '|' ? NEVER : UNKNOWN;
  const kept = types.filter((type) => type !== neutral);
  if (kept.length <= 1) return kept[0] ?? neutral;
  const texts = kept.map((type) => (operator === '&' ? tight(type) : type.text));
  return { text: [...new Set(texts)].join(` ${operator} `), isCompound: true };
}

/** The named types of all the tools. */
export class Aliases {
  readonly declarations: string[] = [];
  readonly #uses = new Map<string, number>([['Promise', 1]]);

  /** Capitalised, so never a keyword. */
  claim(hint: string): string {
    const words = hint.slice(0, 64).match(/[A-Za-z][A-Za-z\d]*/g) ?? ['Type'];
    const name = words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join('');
    const uses = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, uses);
    return uses === 1 ? name : `${name}_${uses}`;
  }
}

/** Writes one schema. Whatever a `$ref` points at is written once, under a name, so the text grows with the schema. */
export class TypeWriter {
  readonly #root: SchemaNode;
  readonly #aliases: Aliases;
  /** What to call each schema that a `$ref` points at. */
  readonly #hints = new Map<unknown, string>();
  /** Those of them that have been used. */
  readonly #names = new Map<SchemaNode, string>();

  constructor(root: SchemaNode, toolName: string, aliases: Aliases) {
    this.#root = root;
    this.#aliases = aliases;
    const nodes = new Set<object>([root]);
    for (const node of nodes) {
      for (const member of Object.values(node)) if (Object(member) === member) nodes.add(member);
      const { $ref } = node as SchemaNode;
      const target = this.#resolve($ref);
      if (isObject(target))
        this.#hints.set(target, target === root ? `${toolName} args` : `${$ref}`.split('/').at(-1)!);
    }
  }

  /** Gives the type of a method's parameter, and declares the aliases that it needs. */
  writeRoot(): string {
    const { text } = this.#inline(this.#root, '  ', 0);
    // Writing one alias may add others, which the loop then reaches.
    for (const [node, name] of this.#names) {
      this.#aliases.declarations.push(
        `${toComment(notesOn(node), '')}type ${name} = ${this.#body(node, '', 0).text};\n`,
      );
    }
    return text;
  }

  #resolve(ref: unknown): unknown {
    if (typeof ref !== 'string') return undefined;
    try {
      return resolveRef(this.#root, ref) ?? resolveRef(this.#root, decodeURIComponent(ref));
    } catch {
      return undefined;
    }
  }

  #notes(node: unknown): string[] {
    return this.#hints.has(node) ? [] : notesOn(node);
  }

  /** A type with its comment before it. */
  #inline(node: unknown, indent: string, level: number): Type {
    const type = this.#type(node, indent, level);
    const comment = toComment(this.#notes(node));
    return comment ? { text: comment + type.text, isCompound: true } : type;
  }

  #type(node: unknown, indent: string, level: number): Type {
    if (node === false) return NEVER;
    if (!isObject(node) || level > MAX_LEVELS) return UNKNOWN;
    const hint = this.#hints.get(node);
    if (hint === undefined) return this.#body(node, indent, level + 1);
    if (!this.#names.has(node)) this.#names.set(node, this.#aliases.claim(hint));
    return { text: this.#names.get(node)! };
  }

  #body(node: SchemaNode, indent: string, level: number): Type {
    const inline = (child: unknown): Type => this.#inline(child, indent, level);
    const alternatives = alternativesOf(node).map(inline);
    const parts = [
      this.#own(node, indent, level),
      this.#type(this.#resolve(node.$ref), indent, level),
      ...(Array.isArray(node.allOf) ? node.allOf.map(inline) : []),
      alternatives.length > 0 ? combine(alternatives, '|') : UNKNOWN,
    ];
    const type = combine(parts, '&');
    return node.nullable === true ? combine([type, { text: 'null' }], '|') : type;
  }

  /** What the schema says without its `$ref` and branches. */
  #own(node: SchemaNode, indent: string, level: number): Type {
    // JSON is also the type that has that one value.
    const literals = valuesOf(node).map((value) => ({ text: JSON.stringify(value) }));
    if (literals.length > 0) return combine(literals, '|');
    const isArray = 'items' in node || 'prefixItems' in node;
    const implied = OBJECT_KEYWORDS.some((keyword) => keyword in node) ? 'object' : isArray ? 'array' : 'any';
    const types = [...new Set([node.type ?? implied].flat())].map((type): Type => {
      if (type === 'object') return this.#object(node, indent, level);
      if (type === 'array') return this.#array(node, indent, level);
      if (type === 'integer') return { text: 'number' };
      return ['string', 'number', 'boolean', 'null'].includes(type as string) ? { text: type as string } : UNKNOWN;
    });
    return combine(types, '|');
  }

  #array(node: SchemaNode, indent: string, level: number): Type {
    const write = (item: unknown): string => tight(this.#inline(item, indent, level));
    // Before draft 2020-12, a tuple's members were in `items`.
    const [members, rest] = Array.isArray(node.items)
      ? [node.items, node.additionalItems]
      : [node.prefixItems, node.items];
    if (!Array.isArray(members)) return { text: `${write(rest)}[]` };
    // Libraries leave out the length of a plain tuple.
    const required = typeof node.minItems === 'number' ? node.minItems : members.length;
    const texts = members.map((member, index) => write(member) + (index < required ? '' : '?'));
    if (rest) texts.push(`...${write(rest)}[]`);
    return { text: `[${texts.join(', ')}]` };
  }

  #object(node: SchemaNode, indent: string, level: number): Type {
    const required = new Set(requiredOf(node).map(String));
    const fields = new Map(Object.entries(propertiesOf(node)));
    for (const name of required) if (!fields.has(name)) fields.set(name, true);
    const inner = `${indent}  `;
    const lines = Array.from(fields, ([name, field]) => {
      const key = toKey(name) + (required.has(name) ? '' : '?');
      return `${toComment(this.#notes(field), inner)}${inner}${key}: ${this.#type(field, inner, level).text};\n`;
    });
    const named = { text: lines.length > 0 ? `{\n${lines.join('')}${indent}}` : '{}' };

    const others = [...Object.values(Object(node.patternProperties)), node.additionalProperties].filter(Boolean);
    const isClosed = lines.length > 0 || 'properties' in node || node.additionalProperties === false;
    if (others.length === 0 && isClosed) return named;
    const values = others.map((other) => this.#inline(other, indent, level));
    const record = { text: `{ ${this.#keyOf(node)}: ${values.length > 0 ? combine(values, '|').text : 'unknown'} }` };
    return lines.length > 0 ? combine([named, record], '&') : record;
  }

  #keyOf({ propertyNames, patternProperties }: SchemaNode): string {
    const keys = isObject(propertyNames) ? valuesOf(propertyNames).filter((key) => typeof key === 'string') : [];
    if (keys.length > 0) return `[key in ${keys.map((key) => JSON.stringify(key)).join(' | ')}]?`;
    const patterns = Object.keys(Object(patternProperties)).map((pattern) => `@pattern ${JSON.stringify(pattern)}`);
    return `[${toComment([...notesOn(propertyNames), ...patterns])}key: string]`;
  }
}
