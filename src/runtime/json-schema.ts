import { Validator, type OutputUnit, type SchemaDraft } from '@cfworker/json-schema';
import { check, isObject, OBJECT } from '../shared/options.js';
import { keyOfStep } from '../shared/schema-branches.js';
import type { Issue, Schema } from '../shared/schema.js';

function draftOf({ $schema }: Record<string, unknown>): SchemaDraft {
  const named = /draft-0([467])|(2019-09)/.exec(String($schema));
  return named?.[2] ? '2019-09' : named ? (named[1] === '4' ? '4' : '7') : '2020-12';
}

/** The validator also reports each enclosing keyword, and a named field that fails as an additional one too. */
function toIssues(errors: OutputUnit[]): Issue[] {
  const enclosing = /^(properties|additionalProperties|items|prefixItems|\$ref|allOf|if)$/;
  const leaves = errors.filter(({ keyword }) => !enclosing.test(keyword));
  const faulty = new Set(
    errors.flatMap(({ keyword, instanceLocation }) => (keyword === 'false' ? [] : instanceLocation)),
  );
  return leaves
    .filter(({ keyword, instanceLocation }) => keyword !== 'false' || !faulty.has(instanceLocation))
    .map(({ keyword, error, instanceLocation }) => ({
      message: keyword === 'false' ? 'This field is not allowed.' : error,
      path: instanceLocation
        .split('/')
        .slice(1)
        .map((step) => keyOfStep(decodeURI(step))),
    }));
}

/** Fills in the `default` of each missing property, through nested `properties` and `items`. */
function withDefaults(schema: unknown, value: unknown): unknown {
  if (!isObject(schema)) return value;
  if (value === undefined) value = structuredClone(schema.default);
  if (Array.isArray(value)) return value.map((item) => withDefaults(schema.items, item));
  if (!isObject(value) || !isObject(schema.properties)) return value;
  const given = new Map(Object.entries(value));
  for (const [name, property] of Object.entries(schema.properties)) {
    const filled = withDefaults(property, given.get(name));
    if (filled === undefined) given.delete(name);
    else given.set(name, filled);
  }
  return Object.fromEntries(given);
}

/** A plain JSON Schema as a tool's `input`, checked without `eval`. `Args` is your word for what it describes. */
export function jsonSchema<Args = Record<string, unknown>>(schema: object): Schema<Args> {
  check('a JSON Schema', schema, OBJECT);
  const declared: Record<string, unknown> = JSON.parse(JSON.stringify(schema));
  // The validator writes into the schema that it is given.
  const validator = new Validator(structuredClone(declared), draftOf(declared), false);
  return {
    '~standard': {
      version: 1,
      vendor: 'toolpool',
      jsonSchema: { input: () => structuredClone(declared) },
      validate(given) {
        const value = withDefaults(declared, given);
        const { valid, errors } = validator.validate(value);
        return valid ? { value: value as Args } : { issues: toIssues(errors) };
      },
    },
  };
}
