// The manual shows streams. Whole replies must fit the SDKs' types without a cast too.
import type Anthropic from '@anthropic-ai/sdk';
import type { Content, GenerateContentResponse } from '@google/genai';
import type OpenAI from 'openai';
import { anthropic } from 'toolpool/anthropic';
import { gemini } from 'toolpool/gemini';
import { openaiChat, openaiResponses } from 'toolpool/openai';

declare const completion: OpenAI.ChatCompletion;
declare const beta: Anthropic.Beta.BetaMessage;
declare const betaEvents: AsyncIterable<Anthropic.Beta.BetaRawMessageStreamEvent>;
declare const response: OpenAI.Responses.Response;
declare const message: Anthropic.Message;
declare const generated: GenerateContentResponse;

openaiResponses.declare([], { builtIn: true }) satisfies OpenAI.Responses.Tool[];
openaiResponses.messages(
  response,
  await pool.run(openaiResponses.calls(response)),
) satisfies OpenAI.Responses.ResponseInput;
anthropic.messages(message, await pool.run(anthropic.calls(message))) satisfies Anthropic.MessageParam[];
gemini.messages(generated, await pool.run(gemini.calls(generated))) satisfies Content[];
anthropic.messages(beta, []) satisfies Anthropic.Beta.BetaMessageParam[];
anthropic.messages(await anthropic.stream(betaEvents).reply, []) satisfies Anthropic.Beta.BetaMessageParam[];

openaiChat.answers(completion, []) satisfies OpenAI.ChatCompletionMessageParam[];
openaiResponses.answers(response, []) satisfies OpenAI.Responses.ResponseInput;
anthropic.answers(message, []) satisfies Anthropic.MessageParam[];
anthropic.answers(beta, []) satisfies Anthropic.Beta.BetaMessageParam[];
gemini.answers(generated, []) satisfies Content[];

[
  openaiChat.ending(completion),
  openaiResponses.ending(response),
  anthropic.ending(message),
  anthropic.ending(beta),
  gemini.ending(generated),
] satisfies ('calls' | 'done' | 'cut_off' | 'refused' | 'continue' | 'waiting')[];
