// What each live engine says, and how to read what it is sent.

const anamEvent = (messageType, id, fields) => ({
  messageType,
  data: {
    session_id: 'session',
    tool_call_id: id,
    tool_type: 'client',
    timestamp: '2026-01-01T00:00:01Z',
    user_action_correlation_id: `action-${id}`,
    timestamp_user_action: '2026-01-01T00:00:00Z',
    ...fields,
  },
});

export const realtimeItem = (response, id, name, args = {}, status = 'completed') => ({
  type: 'response.output_item.done',
  response_id: response,
  item: { type: 'function_call', status, call_id: id, name, arguments: JSON.stringify(args) },
});
export const realtimeDone = (id, status = 'completed') => ({
  type: 'response.done',
  response: { id, status, output: [] },
});

export const engines = {
  anam: {
    event: anamEvent,
    call: (id, name, args = {}) => [anamEvent('toolCallStarted', id, { tool_name: name, arguments: args })],
    interrupt: (id, name) => anamEvent('toolCallFailed', id, { tool_name: name, error_message: 'Interrupted' }),
    answer: (message) => [message.tool_call_id, message.result ?? `error: ${message.error}`],
  },
  openaiRealtime: {
    call: (id, name, args) => [realtimeItem(`response-${id}`, id, name, args), realtimeDone(`response-${id}`)],
    interrupt: () => ({ type: 'input_audio_buffer.speech_started' }),
    answer: ({ item }) => item && [item.call_id, item.output],
  },
  geminiLive: {
    call: (id, name, args = {}) => [{ toolCall: { functionCalls: [{ id, name, args }] } }],
    interrupt: (id) => ({ toolCallCancellation: { ids: [id] } }),
    answer: ({ toolResponse }) => {
      const [{ id, response }] = toolResponse.functionResponses;
      return [id, response.output ?? `error: ${response.error}`];
    },
  },
};
