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

export type Validation<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

export interface ObjectSchema {
  type: 'object';
  [keyword: string]: unknown;
}

/** The `vendor` of a schema that itself honours or refuses every key, declared or not, as the ready-made tools' do. */
export const CHECKS_OWN_KEYS = 'toolpool-ready-made';

export const MAX_ISSUES = 20;

export function listIssues(issues: readonly Issue[]): string {
  const lines = issues.slice(0, MAX_ISSUES).map(({ message, path = [] }) => {
    const field = Array.from(path, (step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return field ? `${field}: ${message}` : message;
  });
  return `Invalid arguments. Correct them and call again.\n${lines.join('\n')}`;
}
