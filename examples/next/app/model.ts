import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { standIn } from './stand-in';

const { MODEL_API_KEY: apiKey, MODEL_BASE_URL: baseURL = 'https://api.openai.com/v1', MODEL_NAME } = process.env;
if (apiKey && !MODEL_NAME) throw new Error('MODEL_API_KEY is set, so MODEL_NAME must name a model');

export const model = apiKey ? createOpenAICompatible({ name: 'model', baseURL, apiKey })(MODEL_NAME!) : standIn;

export const modelLabel = apiKey ? MODEL_NAME! : 'Stand-in model: a script that matches keywords, not an AI';
