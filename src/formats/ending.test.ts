import { expect, test } from 'vitest';
import { anthropic } from '../entries/anthropic.js';
import { gemini } from '../entries/gemini.js';
import { openaiChat, openaiResponses } from '../entries/openai.js';

const called = { tool_calls: [{ id: 'c', function: { name: 'f' } }] };

test.each([
  ['stop', { content: 'Hi' }, 'done'],
  ['tool_calls', { content: 'Hi', tool_calls: [] }, 'done'],
  ['stop', called, 'calls'],
  ['length', called, 'cut_off'],
  ['content_filter', {}, 'refused'],
  ['stop', { refusal: 'No.' }, 'refused'],
])('openaiChat: %s with %j is %s', (reason, message, ending) => {
  expect(openaiChat.ending({ choices: [{ finish_reason: reason, message }] })).toBe(ending);
});

const item = { type: 'function_call', call_id: 'c', name: 'f' };
const incomplete = (reason) => ({ status: 'incomplete', incomplete_details: { reason } });

test.each([
  [{ output: [{ type: 'message', content: [{ type: 'output_text' }] }] }, 'done'],
  [{ output: [{ type: 'tool_search_call', execution: 'server' }] }, 'done'],
  [{ output: [item] }, 'calls'],
  [{ output: [{ type: 'message', content: [{ type: 'refusal' }] }] }, 'refused'],
  [incomplete('content_filter'), 'refused'],
  [{ ...incomplete('max_output_tokens'), output: [item] }, 'cut_off'],
  [{ status: 'cancelled' }, 'cut_off'],
  [{ status: 'queued' }, 'waiting'],
  [{ status: 'in_progress' }, 'waiting'],
  [incomplete('steered'), 'waiting'],
  [{ output: [{ type: 'tool_search_call', execution: 'client' }] }, 'waiting'],
  [{ output: [item, { type: 'mcp_approval_request' }] }, 'waiting'],
])('openaiResponses: %j is %s', (fields, ending) => {
  expect(openaiResponses.ending({ status: 'completed', output: [], ...fields })).toBe(ending);
});

test.each([
  ['end_turn', 'text', 'done'],
  ['stop_sequence', 'text', 'done'],
  ['tool_use', 'tool_use', 'calls'],
  ['end_turn', 'tool_use', 'calls'],
  ['pause_turn', 'server_tool_use', 'continue'],
  ['compaction', 'compaction', 'continue'],
  ['max_tokens', 'tool_use', 'cut_off'],
  ['server_timeout', 'text', 'cut_off'],
  ['model_context_window_exceeded', 'text', 'cut_off'],
  ['schema_enforcement_failed', 'tool_use', 'cut_off'],
  ['refusal', 'tool_use', 'refused'],
])('anthropic: %s after %s is %s', (reason, type, ending) => {
  expect(anthropic.ending({ stop_reason: reason, content: [{ type }] })).toBe(ending);
});

test.each([
  ['STOP', 'done', 'calls'],
  ['MALFORMED_FUNCTION_CALL', 'continue', 'calls'],
  ['UNEXPECTED_TOOL_CALL', 'continue', 'calls'],
  ['TOO_MANY_TOOL_CALLS', 'cut_off', 'calls'],
  ...['MAX_TOKENS', 'OTHER', 'CONTINUATION'].map((reason) => [reason, 'cut_off', 'cut_off']),
  ...['SAFETY', 'IMAGE_RECITATION', 'PROHIBITED_CONTENT', 'SPII'].map((reason) => [reason, 'refused', 'refused']),
])('gemini: %s is %s, and with a call %s', (finishReason, ...endings) => {
  const contents = [undefined, { parts: [{ functionCall: { name: 'f' } }] }];
  expect(contents.map((content) => gemini.ending({ candidates: [{ finishReason, content }] }))).toEqual(endings);
});

test.each(Object.entries({ openaiChat, openaiResponses, anthropic, gemini }))(
  '%s: a broken stream is cut off, and an error is no ending',
  async (_name, format) => {
    expect(format.ending(await format.stream([]).reply)).toBe('cut_off');
    expect(() => format.ending({ error: { message: 'Overloaded' } })).toThrow('Overloaded');
  },
);
