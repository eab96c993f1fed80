// oxlint-disable-next-line no-unused-vars
function makePrinted(limit) {
  // What a run prints. It keeps `limit` characters of each end, and marks the rest as `cut` in text.ts does.
  let [head, tail, dropped] = ['', '', 0];

  function trim() {
    dropped += Math.max(tail.length - limit, 0);
    tail = tail.slice(-limit);
  }

  return {
    add(text) {
      const room = limit - head.length;
      head += text.slice(0, room);
      tail += text.slice(room);
      if (tail.length > 2 * limit) trim();
    },
    /** Starts a new line if need be. */
    addLine(text) {
      if (text) this.add(head && !(tail || head).endsWith('\n') ? `\n${text}` : text);
    },
    text() {
      trim();
      return dropped ? `${head}\n[${dropped} characters cut]\n${tail}` : head + tail;
    },
  };
}
