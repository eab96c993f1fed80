// A script in the shape of a model, so that the example runs with no key. Delete it once you have one.
import { simulateReadableStream, type LanguageModel } from 'ai';

type Model = Extract<LanguageModel, { specificationVersion: 'v3' }>;
type Prompt = Parameters<Model['doStream']>[0]['prompt'];
type Chunk = Awaited<ReturnType<Model['doStream']>>['stream'] extends ReadableStream<infer Part> ? Part : never;
type Output = Extract<Prompt[number]['content'][number], { type: 'tool-result' }>['output'];

const KEYWORDS: [pattern: RegExp, toolName: string, input: (word: string) => object][] = [
  [/below (\d+)/gi, 'count_primes', (digits) => ({ below: Number(digits) })],
  [/draw (\w+)/gi, 'draw_swatch', (colour) => ({ colour })],
  [/note: (.+)/gi, 'save_note', (text) => ({ text })],
  [/\b(time)\b/gi, 'server_time', () => ({})],
];

function callsFor(text: string): Chunk[] {
  return KEYWORDS.flatMap(([pattern, toolName, toInput]) =>
    [...text.matchAll(pattern)].flatMap(([, word]): Chunk[] => {
      const id = crypto.randomUUID();
      const input = JSON.stringify(toInput(word));
      return [
        { type: 'tool-input-start', id, toolName },
        { type: 'tool-input-delta', id, delta: input },
        { type: 'tool-input-end', id },
        { type: 'tool-call', toolCallId: id, toolName, input },
      ];
    }),
  );
}

function describe(output: Output): string {
  if (output.type === 'text') return output.value;
  if (output.type === 'error-text') return `an error (${output.value})`;
  if (output.type !== 'content') return JSON.stringify(output);
  return output.value.map((part) => (part.type === 'text' ? part.text : 'an image')).join(' with ');
}

const say = (delta: string): Chunk[] => [
  { type: 'text-start', id: 'text' },
  { type: 'text-delta', id: 'text', delta },
  { type: 'text-end', id: 'text' },
];

function replyTo({ role, content }: Prompt[number]): Chunk[] {
  if (role === 'tool') {
    const outputs = content.flatMap((part) => (part.type === 'tool-result' ? describe(part.output) : []));
    return say(`I was given: ${outputs.join('; ')}`);
  }
  const text = role === 'user' ? content.map((part) => (part.type === 'text' ? part.text : '')).join(' ') : '';
  const calls = callsFor(text);
  return calls.length > 0 ? calls : say('I only know keywords. Try one of the suggestions.');
}

export const standIn: Model = {
  specificationVersion: 'v3',
  provider: 'stand-in',
  modelId: 'stand-in',
  supportedUrls: {},
  doGenerate: () => Promise.reject(new Error('The stand-in only streams')),
  async doStream({ prompt }) {
    const chunks = replyTo(prompt.at(-1)!);
    chunks.push({
      type: 'finish',
      finishReason: { unified: chunks.at(-1)?.type === 'tool-call' ? 'tool-calls' : 'stop', raw: undefined },
      usage: {
        inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 0, text: 0, reasoning: 0 },
      },
    });
    return { stream: simulateReadableStream({ chunks, chunkDelayInMs: 30 }) };
  },
};
