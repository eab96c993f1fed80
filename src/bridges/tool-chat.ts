// The AI SDK's chat with a pool answering its calls. It takes any framework's `Chat`, and knows none of them.
import {
  DefaultChatTransport,
  type AbstractChat,
  type ChatInit,
  type ChatOnFinishCallback,
  type ChatRequestOptions,
  type ChatTransport,
  type UIMessage,
} from 'ai';
import type { AnyPool } from '../shared/tool-pool.js';
import { answerCalls, poolCallsAmong } from './pool-calls.js';
import { Reply } from './reply.js';
import { abandoned, callsIn, isAnswered, isMarked, isOpen, lastStepCalls, withAnswers } from './ui-calls.js';
import { MAY_HAVE_RUN, NOT_RUN, type CallPart } from './ui-calls.js';

/** What the SDK's `status` and `error` leave out. */
export interface Activity {
  /** From a request until the model has nothing left to hear, tools included. */
  isBusy: boolean;
  /** Why a batch failed. */
  error?: Error;
}

type Chat<Message extends UIMessage> = AbstractChat<Message>;

/**
 * It writes answers and sends them on by itself. The SDK's `addToolOutput` would answer the first call with an id,
 * which some providers reuse, and its automatic request drops the `body` and `headers` that the message was sent with.
 */
export class ToolChat<Message extends UIMessage> {
  readonly chat: Chat<Message>;
  onActivity?: (activity: Activity) => void;
  /** Both may be replaced at any time. */
  pool: AnyPool;
  options: ChatInit<Message>;

  #reply?: Reply;
  /** What goes on between two requests. */
  #work?: { stopper: AbortController; done: Promise<void> };
  #requestOptions: ChatRequestOptions = {};
  /** Whether there is an answer that the model has not heard. */
  #hasNews = false;
  /** After Stop or a failure, only the application makes the next request. */
  #isHalted = false;
  /** Calls that a resumed stream may tell of again, and that may have run before. */
  #replayed = new Set<string>();
  #error?: Error;

  constructor(pool: AnyPool, options: ChatInit<Message>, makeChat: (init: ChatInit<Message>) => Chat<Message>) {
    this.pool = pool;
    this.options = options;
    this.chat = makeChat({
      ...options,
      transport: this.#makeTransport(),
      sendAutomaticallyWhen: undefined,
      onToolCall: (event) => this.options.onToolCall?.(event),
      onData: (part) => this.options.onData?.(part),
      onError: (error) => this.options.onError?.(error),
      onFinish: (event) => this.#onFinish(event),
    });
  }

  get activity(): Activity {
    return { isBusy: !!(this.#reply ?? this.#work), error: this.#error };
  }

  /** Resolves when every call has an answer. No request follows. */
  stop = async (): Promise<void> => {
    this.#isHalted = true;
    this.#work?.stopper.abort();
    await Promise.all([this.chat.stop(), this.#reply?.ended.promise, this.#work?.done]);
    // A message that was sent meanwhile has seen to that, and has calls of its own.
    if (this.#isHalted) this.#write(abandoned);
  };

  sendMessage: Chat<Message>['sendMessage'] = async (message, options) => {
    const isQueued = 'experimental_queue' in this.options && this.options.experimental_queue && !message?.messageId;
    if (this.activity.isBusy && !isQueued) await this.stop();
    return this.chat.sendMessage(message, options);
  };

  regenerate: Chat<Message>['regenerate'] = async (options) => {
    if (this.activity.isBusy) await this.stop();
    return this.chat.regenerate(options);
  };

  addToolOutput: Chat<Message>['addToolOutput'] = async (answer) => {
    await this.chat.addToolOutput(answer);
    this.#onOwnAnswer(answer.options);
  };

  addToolApprovalResponse: Chat<Message>['addToolApprovalResponse'] = async (response) => {
    await this.chat.addToolApprovalResponse(response);
    this.#onOwnAnswer(response.options);
  };

  setMessages = (messages: Message[] | ((messages: Message[]) => Message[])): void => {
    const lastId = this.chat.lastMessage?.id;
    this.chat.messages = typeof messages === 'function' ? messages(this.chat.messages) : messages;
    const isTurnGone = !!this.#work && !this.chat.messages.some(({ id }) => id === lastId);
    void (isTurnGone ? this.stop() : this.restore());
  };

  clearError = (): void => {
    this.chat.clearError();
    this.#error = undefined;
    this.#announce();
  };

  /** Answers the pool's calls in a history that was saved while they were open. They are never run. */
  async restore(): Promise<void> {
    if (this.activity.isBusy) return;
    const open = this.chat.messages.flatMap(callsIn).filter(isOpen);
    // If the pool cannot say which are its own, they are answered with the next request.
    const own = new Set(await poolCallsAmong(this.pool, open).catch(() => []));
    if (!this.activity.isBusy) this.#write((part) => own.has(part) && abandoned(part));
  }

  #makeTransport(): ChatTransport<Message> {
    const fallback = new DefaultChatTransport<Message>();
    const given = (): ChatTransport<Message> => this.options.transport ?? fallback;
    const own: Pick<ChatTransport<Message>, 'sendMessages' | 'reconnectToStream'> = {
      sendMessages: async (request) => {
        const { body, headers, metadata } = request;
        this.#requestOptions = { body, headers, metadata };
        this.#replayed.clear();
        const reply = this.#begin(new Reply());
        await this.#work?.done;
        // The server acts on approvals in the message that it continues, and on none before it.
        const continued = request.messageId ?? this.chat.lastMessage?.id;
        this.#write((part, { id }) => (isOpen(part) || id !== continued) && abandoned(part));
        return reply.read(await given().sendMessages({ ...request, messages: this.chat.messages }));
      },
      reconnectToStream: async (request) => {
        const known = callsIn(this.chat.lastMessage).filter(({ state }) => state !== 'input-streaming');
        this.#replayed = new Set(known.map(({ toolCallId }) => toolCallId));
        const stream = await given().reconnectToStream(request);
        const reply = new Reply();
        // Until it reads a chunk, the SDK may drop the stream without a word.
        return stream && reply.read(stream, () => this.#reply === reply || this.#begin(reply));
      },
    };
    return Object.defineProperty(own, 'resumeStreamIsReplay', {
      get: () => Reflect.get(given(), 'resumeStreamIsReplay'),
    });
  }

  #begin(reply: Reply): Reply {
    this.#work?.stopper.abort();
    this.#reply?.ended.resolve();
    this.#reply = reply;
    this.#hasNews = this.#isHalted = false;
    this.#error = undefined;
    this.#announce();
    // A worker starts while the model thinks. If none does, the calls will say why.
    this.pool.tools().catch(() => {});
    return reply;
  }

  #onFinish(event: Parameters<ChatOnFinishCallback<Message>>[0]): void {
    const reply = this.#reply;
    this.#reply = undefined;
    if (reply?.isWhole && !event.isAbort && !event.isError && !this.#isHalted) {
      this.#hasNews ||= reply.hasInvalidCall;
      this.#startWork((signal) => this.#runCalls(event.message.id, signal));
    } else {
      this.#isHalted = true;
      const isUnstarted = (part: CallPart): boolean => isMarked(part) && !this.#replayed.has(part.toolCallId);
      this.#write((part) => isOpen(part) && (isUnstarted(part) ? NOT_RUN : abandoned(part)));
      this.#announce();
    }
    reply?.ended.resolve();
    const { messages } = this.chat;
    const message = messages.findLast(({ id }) => id === event.message.id) ?? event.message;
    this.options.onFinish?.({ ...event, message, messages });
  }

  async #runCalls(messageId: string, signal: AbortSignal): Promise<void> {
    const { pool } = this;
    // The reply is over, so these will never be whole.
    this.#write(({ state }) => state === 'input-streaming' && NOT_RUN);
    const message = this.chat.messages.findLast(({ id }) => id === messageId);
    const whole = message ? lastStepCalls(message).filter(({ state }) => state === 'input-available') : [];
    const own = await poolCallsAmong(pool, whole, signal);
    if (own.length === 0) return;
    this.#hasNews = true;
    this.#write((part) => this.#replayed.has(part.toolCallId) && own.includes(part) && MAY_HAVE_RUN);
    const fresh = own.filter(({ toolCallId }) => !this.#replayed.has(toolCallId));
    await answerCalls(pool, fresh, signal, (toolCallId, answer) =>
      this.#write((part, { id }) => id === messageId && part.toolCallId === toolCallId && answer),
    );
  }

  /** The application has answered a call or an approval. Whatever is under way will look at that when it ends. */
  #onOwnAnswer(options: ChatRequestOptions | undefined): void {
    this.#hasNews = true;
    this.#requestOptions = options ?? this.#requestOptions;
    if (!this.activity.isBusy && !this.#isHalted) this.#startWork(async () => {});
  }

  /** Does `task`, and then makes the next request if one is due. */
  #startWork(task: (signal: AbortSignal) => Promise<void>): void {
    const stopper = new AbortController();
    const { signal } = stopper;
    const work = async (): Promise<void> => {
      let isDue = false;
      let error: Error | undefined;
      try {
        await task(signal);
        isDue = !signal.aborted && (await this.#isRequestDue());
      } catch (thrown) {
        if (!signal.aborted) error = this.#fail(thrown);
      }
      this.#work = undefined;
      if (isDue && !signal.aborted) void this.chat.sendMessage(undefined, this.#requestOptions);
      this.#announce();
      // Apart from this promise, which `stop` waits for and which must not reject.
      if (error) queueMicrotask(() => this.options.onError?.(error));
    };
    this.#work = { stopper, done: work() };
    this.#announce();
  }

  /** Gives the error to report. A pool that was disposed is none. */
  #fail(thrown: unknown): Error | undefined {
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    this.#isHalted = true;
    this.#write((part) => isOpen(part) && abandoned(part));
    return (this.#error = error.name === 'AbortError' ? undefined : error);
  }

  #isRequestDue(): boolean | PromiseLike<boolean> {
    const { messages, lastMessage } = this.chat;
    if (lastMessage?.role !== 'assistant') return false;
    if (!lastStepCalls(lastMessage).every((part) => isAnswered(part) || part.state === 'approval-responded'))
      return false;
    return this.options.sendAutomaticallyWhen?.({ messages }) ?? this.#hasNews;
  }

  #write(answerFor: Parameters<typeof withAnswers<Message>>[1]): void {
    const messages = withAnswers(this.chat.messages, answerFor);
    if (messages !== this.chat.messages) this.chat.messages = messages;
  }

  #announce(): void {
    this.onActivity?.(this.activity);
  }
}
