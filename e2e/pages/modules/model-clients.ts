import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { anthropic } from 'toolpool/anthropic';
import { openaiChat, openaiResponses } from 'toolpool/openai';

/** Each format, with the function that sends its request through the provider's own SDK. */
export function clients({ url, model, key }) {
  const settings = { apiKey: key, dangerouslyAllowBrowser: true, maxRetries: 0 };
  const openai = new OpenAI({ ...settings, baseURL: url });
  // This SDK adds the version itself.
  const claude = new Anthropic({ ...settings, baseURL: url.replace(/\/v1\/?$/, '') });
  const shared = ({ tools, stream }) => ({ model, tools, stream, temperature: 0 });
  const choice = ({ force }) => ({ tool_choice: force ? 'required' : 'auto', parallel_tool_calls: true });

  return {
    openaiChat: {
      format: openaiChat,
      send(request, options) {
        const body = { ...shared(request), ...choice(request), messages: request.history, max_tokens: request.limit };
        if (request.stream) body.stream_options = { include_usage: true };
        return openai.chat.completions.create(body, options);
      },
    },
    openaiResponses: {
      format: openaiResponses,
      send(request, options) {
        const body = { ...shared(request), ...choice(request), input: request.history };
        return openai.responses.create({ ...body, max_output_tokens: request.limit }, options);
      },
    },
    anthropic: {
      format: anthropic,
      send(request, options) {
        const body = { ...shared(request), messages: request.history, max_tokens: request.limit };
        body.tool_choice = { type: request.force ? 'any' : 'auto' };
        return request.stream ? claude.messages.stream(body, options) : claude.messages.create(body, options);
      },
    },
  };
}
