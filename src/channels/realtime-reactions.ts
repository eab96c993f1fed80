import { Recent } from './recent.js';

const REMEMBERED = 64;
/** The server answers the user's turn at once, unless its `create_response` is off. */
const USER_RESPONSE_WAIT_MS = 2_000;

interface Answer {
  /** Whether it is time to ask for a reaction to it. */
  isDue(): boolean;
  /** The server has said that it is in the conversation. */
  isConfirmed: boolean;
  /** It was sent when a response was already on its way. */
  isLate: boolean;
  /** A response began before the server confirmed it. */
  isOvertaken: boolean;
}

/**
 * Decides when to ask a Realtime model for a response, so that it reacts to each answer once. A response reads all
 * that is in the conversation as it begins, whoever asked for it.
 */
export class Reactions {
  readonly #request: () => void;
  /** The answers that no response has read, or been asked for. */
  readonly #unread = new Set<Answer>();
  readonly #unconfirmed = new Recent<Answer>(REMEMBERED);
  /** What is unread again if the server refuses our request. */
  #askedFor: Answer[] = [];
  /** The server refuses a request while a response is under way, or has been asked for. */
  readonly #underWay = new Recent<boolean>(REMEMBERED);
  #isRequested = false;
  #user: 'silent' | 'speaking' | 'awaiting_response' = 'silent';
  #userTimer?: ReturnType<typeof setTimeout>;

  constructor(request: () => void) {
    this.#request = request;
  }

  get isUserSpeaking(): boolean {
    return this.#user === 'speaking';
  }

  answerSent(callId: string, isDue: () => boolean): void {
    const isLate = this.#isRequested || this.#user === 'awaiting_response';
    const answer = { isDue, isLate, isConfirmed: false, isOvertaken: false };
    this.#unread.add(answer);
    this.#unconfirmed.set(callId, answer);
    this.#askIfDue();
  }

  answerConfirmed(callId: string): void {
    const answer = this.#unconfirmed.get(callId);
    if (!answer) return;
    this.#unconfirmed.delete(callId);
    answer.isConfirmed = true;
    if (answer.isOvertaken) this.#unread.add(answer);
    this.#askIfDue();
  }

  responseBegan(id: string, isOutOfBand: boolean): void {
    if (this.#underWay.has(id)) return;
    this.#underWay.set(id, true);
    if (isOutOfBand) return;
    this.#isRequested = false;
    if (this.#user === 'awaiting_response') this.#setUser('silent');
    // An answer that was sent in time counts as read, until a confirmation after this shows that it was not.
    for (const answer of this.#unread) {
      if (answer.isConfirmed || !answer.isLate) this.#unread.delete(answer);
      answer.isLate = false;
    }
    for (const answer of this.#unconfirmed.values()) answer.isOvertaken = true;
    this.#askedFor = this.#askedFor.filter(({ isConfirmed }) => !isConfirmed);
  }

  responseEnded(id: string, isOutOfBand: boolean): void {
    this.#underWay.set(id, false);
    if (!isOutOfBand) {
      this.#isRequested = false;
      this.#askedFor = [];
    }
    this.#askIfDue();
  }

  /** A request that met another response is made again when that one ends. */
  errorCame(code: unknown): void {
    this.#isRequested = false;
    if (code !== 'conversation_already_has_active_response') return;
    for (const answer of this.#askedFor.splice(0)) this.#unread.add(answer);
  }

  speechBegan(): void {
    this.#setUser('speaking');
  }

  speechEnded(): void {
    if (this.#user !== 'speaking') return;
    this.#setUser('awaiting_response');
    this.#userTimer = setTimeout(() => {
      this.#setUser('silent');
      this.#askIfDue();
    }, USER_RESPONSE_WAIT_MS);
  }

  #setUser(state: 'silent' | 'speaking' | 'awaiting_response'): void {
    clearTimeout(this.#userTimer);
    this.#user = state;
  }

  #askIfDue(): void {
    if (this.#user !== 'silent' || this.#isRequested || [...this.#underWay.values()].includes(true)) return;
    const unread = [...this.#unread];
    if (!unread.some((answer) => answer.isDue())) return;
    this.#askedFor = unread;
    this.#unread.clear();
    this.#isRequested = true;
    this.#request();
  }
}
