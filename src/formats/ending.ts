/** How a reply ended, and so what the loop does next. */
export type ReplyEnding =
  /** The model wants its calls answered. */
  | 'calls'
  | 'done'
  /** A limit or a fault stopped the reply, or its stream broke. */
  | 'cut_off'
  | 'refused'
  /** Append `messages` and ask again. */
  | 'continue'
  /** The reply is not ready, or wants an answer that only the application can give. */
  | 'waiting';
