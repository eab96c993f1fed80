import { isObject } from './options.js';

export type SchemaNode = Record<string, unknown>;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** One step of a JSON Pointer, as the key that it names. */
export const keyOfStep = (step: string): string => step.replaceAll('~1', '/').replaceAll('~0', '~');

/** What a `$ref` within the same schema points at. */
export function resolveRef(root: SchemaNode, ref: unknown): unknown {
  if (typeof ref !== 'string' || !/^#(\/|$)/.test(ref)) return undefined;
  const steps = ref.split('/').slice(1);
  return steps.reduce<unknown>((node, step) => Object(node)[keyOfStep(step)], root);
}

/** The schemas that all apply wherever this one does. */
export const partsOf = (root: SchemaNode, { $ref, allOf }: SchemaNode): unknown[] => [
  ...($ref === undefined ? [] : [resolveRef(root, $ref)]),
  ...listOf(allOf),
];

/** The schemas of which one must apply wherever this one does. */
export const alternativesOf = ({ anyOf, oneOf }: SchemaNode): unknown[] => [...listOf(anyOf), ...listOf(oneOf)];

export const propertiesOf = ({ properties }: SchemaNode): SchemaNode => (isObject(properties) ? properties : {});

export const requiredOf = ({ required }: SchemaNode): string[] => listOf(required) as string[];

export const valuesOf = (node: SchemaNode): unknown[] => ('const' in node ? [node.const] : listOf(node.enum));

export const typeOf = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

/** Whether the schema's own keywords allow this JSON type. An integer counts as a number. */
export function allowsType(node: SchemaNode, type: string): boolean {
  const types = node.type === undefined ? valuesOf(node).map(typeOf) : [node.type].flat();
  if (types.length === 0 || (type === 'null' && node.nullable === true)) return true;
  return types.includes(type) || (type === 'number' && types.includes('integer'));
}
