// The manual shows streams. Whole replies must fit the SDKs' types without a cast too.
import type Anthropic from '@anthropic-ai/sdk';
import type { Content, GenerateContentResponse } from '@google/genai';
import type OpenAI from 'openai';
import { anthropic } from 'toolpool/anthropic';
import { gemini } from 'toolpool/gemini';
import { openaiResponses } from 'toolpool/openai';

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
