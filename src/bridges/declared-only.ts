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

/**
 * The same for version 1 of MCP's SDK, which takes only zod. It reads a zod 4 schema through `_zod` alone, where
 * `toJSONSchema` replaces the conversion, so nothing of `schema` is lost and zod need not be imported.
 */
export function declaredOnlyAsZod(schema: ObjectSchema): object {
  return {
    _zod: {
      def: { type: 'object', shape: {} },
      run: (payload: unknown) => payload,
      // The SDK would label it draft 7.
      toJSONSchema: () => ({ $schema: 'https://json-schema.org/draft/2020-12/schema', ...structuredClone(schema) }),
    },
  };
}
