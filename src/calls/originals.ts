import { problemOf, type Intake } from './intake.js';

/** Finds the calls of a batch that a model sent twice: the same id, name and arguments. */
export class Originals {
  readonly #firstById = new Map<string, { intake: Intake; index: number }>();
  readonly #byContent = new Map<string, number>();

  /** Notes the call at `index`, and gives the index of the one that it repeats, if it does. */
  match(intake: Intake, index: number): number | undefined {
    const id = intake.providerCallId;
    if (!id || problemOf(intake)) return undefined;
    const first = this.#firstById.get(id);
    if (!first) {
      this.#firstById.set(id, { intake, index });
      return undefined;
    }
    // Fingerprints are compared only once an id has come twice, since a long one takes time.
    this.#byContent.set(first.intake.fingerprint.value + id, first.index);
    const content = intake.fingerprint.value + id;
    const original = this.#byContent.get(content);
    if (original === undefined) this.#byContent.set(content, index);
    return original;
  }
}
