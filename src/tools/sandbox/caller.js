// oxlint-disable-next-line no-unused-vars
function makeCaller(send, limits, giveUp) {
  // The sandbox's end of relay.ts, which explains `limits`. It holds calls back until the page has room for them.
  const calls = new Map();
  let [lastId, lastSent, attempts, sent, sentChars, waitingChars] = [0, 0, 0, 0, 0, 0];

  function sendWhatFits() {
    while (lastSent < lastId && sent < limits.maxSent) {
      const { name, json } = calls.get(lastSent + 1);
      if (sentChars + json.length > limits.maxChars) return;
      sent++;
      sentChars += json.length;
      waitingChars -= json.length;
      send({ id: ++lastSent, name, json });
    }
  }

  /** Ends the run. The code goes on until its frame is gone, and gets no answer. */
  function stop(message) {
    giveUp(message);
    return new Promise(() => {});
  }

  return {
    /** `write` gives `{ json }` or `{ error }` for the arguments. Resolves to the same for the value. */
    call(name, write) {
      if (++attempts > limits.maxCalls) return stop(limits.tooMany);
      if (waitingChars > limits.maxWaitingChars) return stop(limits.tooMuch);
      const { json, error } = write();
      if (error || json.length > limits.maxChars) return Promise.resolve({ error: error ?? limits.tooBig });
      return new Promise((resolve) => {
        calls.set(++lastId, { name, json, resolve });
        waitingChars += json.length;
        sendWhatFits();
      });
    },

    take(reply) {
      const call = calls.get(reply.id);
      if (!call) return;
      calls.delete(reply.id);
      sent--;
      sentChars -= call.json.length;
      call.resolve(reply);
      sendWhatFits();
    },
  };
}
