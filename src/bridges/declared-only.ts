import type { ObjectSchema } from '../shared/schema.js';

interface DeclaredOnly {
  '~standard': {
    version: 1;
    vendor: string;
    validate(value: unknown): { value: object };
    jsonSchema: Record<'input' | 'output', () => ObjectSchema>;
  };
}

/** A Standard Schema that declares `schema` and passes everything: the worker validates, off the page. */
export function declaredOnly(schema: ObjectSchema): DeclaredOnly {
  const copy = (): ObjectSchema => structuredClone(schema);
  return {
    '~standard': {
      version: 1,
      vendor: 'toolpool',
      validate: (value) => ({ value: value as object }),
      jsonSchema: { input: copy, output: copy },
    },
  };
}
