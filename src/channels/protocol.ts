import type { ToolCall, ToolResult } from '../shared/call.js';

/** What a protocol may ask of its channel. */
export interface Link {
  /** Runs a call and sends `toMessage` of its result, cut to fit, or has `send` do so. False if its id is not new. */
  start(call: ToolCall, toMessage: (result: ToolResult) => object, send?: (message: object) => void): boolean;
  /** Nothing is sent for a cancelled call. */
  cancel(id: string): void;
  /** A stopped call is still answered: as cancelled, unless it had already ended. */
  stop(id: string): void;
  stopAll(): void;
  send(message: object): void;
}

/** Translates one engine's messages. */
export interface Translator {
  longestCallMs?: number;
  /** Gives the function that reads one channel's messages, so that a protocol can serve a reconnect too. */
  open(link: Link): (message: Record<string, unknown>) => void;
}

declare const PROTOCOL: unique symbol;

/** One engine's way of talking, for `attachChannel`. Use the ones that come with the library. */
export interface Protocol {
  readonly [PROTOCOL]: true;
}

// A protocol is its translator, under a type that keeps the members out of the public API.
export const toProtocol = (translator: Translator): Protocol => translator as unknown as Protocol;
export const translatorOf = (protocol: Protocol): Translator => protocol as unknown as Translator;

export const textOr = (value: unknown): string => (typeof value === 'string' ? value : '');
export const listOr = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
