import type { Intake } from './intake.js';

const contentOf = ({ fingerprint, given, providerCallId }: Intake): string =>
  JSON.stringify([fingerprint.value, given.namespace, providerCallId]);

/** Finds the calls of a batch that a model sent twice: the same id, name and arguments. */
export class Originals {
  readonly #firstById = new Map<string, { intake: Intake; index: number }>();
  readonly #byContent = new Map<string, number>();

  /** Notes the call at `index`, and gives the index of the one that it repeats, if it does. */
  match(intake: Intake, index: number): number | undefined {
    const id = intake.providerCallId;
    if (!id) return undefined;
    const first = this.#firstById.get(id);
    if (!first) {
      this.#firstById.set(id, { intake, index });
      return undefined;
    }
    // Fingerprints are compared only once an id has come twice, since a long one takes time.
    this.#byContent.set(contentOf(first.intake), first.index);
    const content = contentOf(intake);
    const original = this.#byContent.get(content);
    if (original === undefined) this.#byContent.set(content, index);
    return original;
  }
}
