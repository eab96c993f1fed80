import { isObject } from '../shared/options.js';
import { allowsType, alternativesOf, partsOf, propertiesOf, requiredOf } from '../shared/schema-branches.js';
import type { SchemaNode } from '../shared/schema-branches.js';
import type { ObjectSchema, Schema } from '../shared/schema.js';

const converted = new WeakMap<Schema, SchemaNode>();

function whyNoJsonSchema(input: Schema): string {
  const { vendor } = input['~standard'];
  if (vendor === 'valibot') return 'wrap a valibot schema in toStandardJsonSchema(), from @valibot/to-json-schema';
  if (vendor !== 'zod') {
    return `its ${vendor} schema gives no JSON Schema. Upgrade ${vendor}, or use jsonSchema() from toolpool/json-schema`;
  }
  // zod 3 has no `_zod`.
  const { major = 3, minor = 0 } = (input as { _zod?: { version?: Record<string, number> } })._zod?.version ?? {};
  if (major > 4 || minor >= 2) return 'wrap a zod/mini schema in z.toJSONSchema()';
  const version = major === 3 ? '3' : `4.${minor}`;
  return `its schema is from zod ${version}, which gives no JSON Schema. Install zod 4.2 or later, and import from 'zod'`;
}

/** The JSON Schema of a tool's input, as exact as its library can make it. Throws if that can make none. */
export function jsonSchemaOf(input: Schema): SchemaNode {
  if (converted.has(input)) return converted.get(input)!;
  const { jsonSchema } = input['~standard'];
  if (!jsonSchema) throw new Error(whyNoJsonSchema(input));
  // Without this option zod refuses a whole schema over one field, such as a buffer meant for `pool.call`.
  const schema = jsonSchema.input({ target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any' } });
  converted.set(input, JSON.parse(JSON.stringify(schema)));
  return converted.get(input)!;
}

/** The fields of an object schema. */
interface Fields {
  properties: [name: string, schema: unknown][];
  required: string[];
}

/** The objects that a schema allows, as one: every field that any has, and as required those that all require. */
function fieldsOf(root: SchemaNode, node: unknown, above: unknown[] = []): Fields | undefined {
  if (node === false || above.includes(node)) return undefined;
  if (!isObject(node)) return { properties: [], required: [] };
  if (!allowsType(node, 'object')) return undefined;
  const below = (child: unknown): Fields | undefined => fieldsOf(root, child, [...above, node]);

  const all = [{ properties: Object.entries(propertiesOf(node)), required: requiredOf(node) }];
  for (const part of partsOf(root, node).map(below)) {
    if (!part) return undefined;
    all.push(part);
  }
  if (alternativesOf(node).length > 0) {
    const choices = alternativesOf(node).flatMap((choice) => below(choice) ?? []);
    if (!choices[0]) return undefined;
    const required = choices[0].required.filter((name) => choices.every((choice) => choice.required.includes(name)));
    all.push({ properties: choices.flatMap(({ properties }) => properties), required });
  }
  return { properties: all.flatMap(({ properties }) => properties), required: all.flatMap(({ required }) => required) };
}

/** A field that has several schemas may be any of them. */
function mergeProperties(properties: Fields['properties']): SchemaNode {
  const byName = new Map<string, Map<string, unknown>>();
  for (const [name, schema] of properties) {
    byName.set(name, (byName.get(name) ?? new Map()).set(JSON.stringify(schema), schema));
  }
  return Object.fromEntries(
    Array.from(byName, ([name, schemas]) => {
      const anyOf = [...schemas.values()];
      return [name, anyOf.length === 1 ? anyOf[0] : { anyOf }];
    }),
  );
}

/**
 * What to declare to a model. Providers want an object with `properties` at the root, and refuse these keywords there,
 * so it may allow more than the schema, which still validates every call.
 */
export function declaredSchema(input: Schema | undefined): ObjectSchema {
  if (!input) return { type: 'object', properties: {} };
  const schema = jsonSchemaOf(input);
  const fields = fieldsOf(schema, schema);
  if (!fields) throw new Error("a model's arguments are always an object, so put the value in a field of one");

  const refused = ['$schema', '$ref', 'anyOf', 'oneOf', 'allOf', 'not', 'enum', 'const'];
  const kept = Object.entries(schema).filter(([keyword]) => !refused.includes(keyword));
  const required = [...new Set(fields.required)];
  return {
    ...Object.fromEntries(kept),
    type: 'object',
    properties: mergeProperties(fields.properties),
    ...(required.length > 0 && { required }),
  };
}
