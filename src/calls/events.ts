import { coalesced } from '../shared/async.js';

/** Delivers events between the pool's steps, never inside one, so that a listener may call the pool. */
export class Events<Event> {
  readonly #listeners = new Set<{ listener: (event: Event) => void }>();
  readonly #undelivered: Event[] = [];
  readonly #deliverSoon = coalesced(() => this.deliver());
  #isDelivering = false;

  get isHeard(): boolean {
    return this.#listeners.size > 0;
  }

  subscribe(listener: (event: Event) => void): () => void {
    // Boxed, so that subscribing one function twice gives two subscriptions.
    const subscription = { listener };
    this.#listeners.add(subscription);
    return () => void this.#listeners.delete(subscription);
  }

  emit(event: Event): void {
    this.#undelivered.push(event);
    this.#deliverSoon();
  }

  deliver(): void {
    if (this.#isDelivering) return;
    this.#isDelivering = true;
    for (const event of this.#undelivered) {
      for (const { listener } of this.#listeners) {
        try {
          listener(event);
        } catch (error) {
          console.error(error);
        }
      }
    }
    this.#undelivered.length = 0;
    this.#isDelivering = false;
  }
}
