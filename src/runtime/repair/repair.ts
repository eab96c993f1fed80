// A call with one possible reading runs as that reading. One with several is refused, in words that name the cause.
import { isObject } from '../../shared/options.js';
import type { Repaired, TextInput } from '../../shared/protocol.js';
import { CHECKS_OWN_KEYS, listIssues, type Schema, type Validation } from '../../shared/schema.js';
import { toJson } from '../../shared/text.js';
import { jsonSchemaOf } from '../declared-schema.js';
import { findObject, unwrap } from './find-object.js';
import { fit } from './fit.js';
import { nameOf, Repairs, Unreadable } from './repairs.js';
import { Shape } from './shape.js';
import { describeMisnamed, findUndeclared, type Undeclared } from './undeclared.js';

/** No shorter number can be rounded. */
const LONG_NUMBER = /\d{16}/;

interface Reading {
  value: unknown;
  repairs: Repairs;
}

function shapeOf(schema: Schema | undefined): Shape {
  try {
    return new Shape(schema ? jsonSchemaOf(schema) : {});
  } catch {
    // A schema that gives no JSON Schema still validates.
    return new Shape({});
  }
}

function parseClean(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = LONG_NUMBER.test(text) ? undefined : JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Reads and validates the arguments that models write for one tool. */
export class Repairer {
  readonly #name: string;
  readonly #schema?: Schema;
  readonly #shape: Shape;

  constructor(name: string, schema: Schema | undefined) {
    this.#name = name;
    this.#schema = schema;
    this.#shape = shapeOf(schema);
  }

  /** Gives the arguments for the tool, or throws `Unreadable`. `onRepair` hears what was changed, in either case. */
  async validate(input: TextInput, onRepair: (repaired: Repaired) => void): Promise<unknown> {
    let reading = this.#read(input, false);
    try {
      // Before validation, which may write into the value.
      let undeclared = this.#undeclaredIn(reading);
      let validation = await this.#check(reading.value);

      if (validation.issues) {
        const converted = this.#read(input, true);
        if (converted.repairs.count > reading.repairs.count) {
          reading = converted;
          undeclared = this.#undeclaredIn(reading);
          validation = await this.#check(reading.value);
        }
      }
      if (validation.issues) throw new Unreadable(listIssues([...validation.issues, ...describeMisnamed(undeclared)]));

      if (undeclared.length > 0) await this.#accountFor(undeclared, reading, validation.value);
      return validation.value;
    } finally {
      const { repairs, value } = reading;
      if (repairs.count > 0) onRepair({ notes: repairs.notes, json: JSON.stringify(value) });
    }
  }

  #check(value: unknown): Validation<unknown> | Promise<Validation<unknown>> {
    return this.#schema ? this.#schema['~standard'].validate(value) : { value };
  }

  #undeclaredIn({ value }: Reading): Undeclared[] {
    return this.#schema?.['~standard'].vendor === CHECKS_OWN_KEYS ? [] : findUndeclared(value, this.#shape);
  }

  #read({ text, source }: TextInput, mayConvert: boolean): Reading {
    const repairs = new Repairs();
    const clean = mayConvert ? undefined : parseClean(text);
    const given = unwrap(clean ?? findObject(text, repairs), this.#shape, this.#name, repairs);
    if (given === clean) return { value: clean, repairs };
    return { value: fit(given, this.#shape, [], { repairs, mayConvert, wasParsed: source === 'object' }), repairs };
  }

  /** Refuses keys that the schema drops if they may stand for a missing field, and otherwise notes that it does. */
  async #accountFor(undeclared: Undeclared[], reading: Reading, args: unknown): Promise<void> {
    const without: unknown = JSON.parse(JSON.stringify(reading.value));
    for (const { holder, key } of findUndeclared(without, this.#shape)) delete holder[key];

    // A schema may pass on or rename keys that it does not declare. Only trying without them shows whether it did.
    const tryWithout = async (): Promise<string | undefined> => {
      const validation = await this.#check(structuredClone(without));
      return validation.issues ? 'invalid' : toJson(validation.value);
    };
    const result = await tryWithout();
    // One with a random default differs from itself too, which shows nothing.
    const areUsed = result !== toJson(args) && result === (await tryWithout());
    if (areUsed) return;

    const misnamed = describeMisnamed(undeclared);
    if (misnamed.length > 0) throw new Unreadable(listIssues(misnamed));
    for (const { path } of undeclared) reading.repairs.add(`Ignored ${nameOf(path)}, which the tool does not take.`);
    reading.value = without;
  }
}
