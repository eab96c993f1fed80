/** The parts of Standard Schema and Standard JSON Schema that a tool's `input` is asked for. */
export interface Schema<Input = unknown, Output = Input> {
  readonly '~standard': {
    readonly version: 1;
    readonly vendor: string;
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
    readonly jsonSchema?: {
      readonly input: (options: {
        readonly target: 'draft-2020-12';
        readonly libraryOptions?: Record<string, unknown>;
      }) => Record<string, unknown>;
    };
  };
}

export interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validation<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

export interface ObjectSchema {
  type: 'object';
  [keyword: string]: unknown;
}

/** The JSON Schema to declare. Throws if the library cannot give one. */
export function declaredSchema(input: Schema | undefined): ObjectSchema {
  if (!input) return { type: 'object', properties: {} };
  const { jsonSchema } = input['~standard'];
  if (!jsonSchema) {
    throw new Error('wrap a valibot schema in toStandardJsonSchema(), a zod/mini one in z.toJSONSchema()');
  }
  // Without this option zod refuses a whole schema over one field, such as a buffer meant for `pool.call`.
  const schema = jsonSchema.input({ target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any' } });
  // Some providers refuse `$schema`, and all want an object at the root.
  return JSON.parse(JSON.stringify({ ...schema, $schema: undefined, type: 'object' }));
}

const MAX_ISSUES = 20;

export function listIssues(issues: readonly Issue[]): string {
  const lines = issues.slice(0, MAX_ISSUES).map(({ message, path = [] }) => {
    const field = Array.from(path, (step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return field ? `${field}: ${message}` : message;
  });
  return `Invalid arguments. Correct them and call again.\n${lines.join('\n')}`;
}
