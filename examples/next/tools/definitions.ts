// The route declares these to the model, and the worker runs them.
import { defineTool, output } from 'toolpool';
import { z } from 'zod';

function isPrime(number: number): boolean {
  for (let divisor = 2; divisor * divisor <= number; divisor++) if (number % divisor === 0) return false;
  return true;
}

export const tools = {
  count_primes: defineTool({
    description: 'Counts the prime numbers below a limit.',
    input: z.object({ below: z.number().int().positive() }),
    readOnly: true,
    timeoutMs: 120_000,
    // A busy loop. The page stays responsive, and Stop ends it.
    run({ below }, { progress }) {
      let count = 0;
      for (let number = 2; number < below; number++) {
        if (isPrime(number)) count++;
        if (number % 100_000 === 0) progress(`${count} so far`);
      }
      return `${count} primes`;
    },
  }),

  draw_swatch: defineTool({
    description: 'Draws a square of a CSS colour.',
    input: z.object({ colour: z.string() }),
    readOnly: true,
    async run({ colour }) {
      const canvas = new OffscreenCanvas(64, 64);
      const context = canvas.getContext('2d')!;
      context.fillStyle = colour;
      context.fillRect(0, 0, 64, 64);
      return output({ text: `A square of ${colour}`, images: [await canvas.convertToBlob()] });
    },
  }),

  save_note: defineTool({
    description: 'Saves a note in this browser.',
    input: z.object({ text: z.string().min(1) }),
    needsApproval: true,
    async run({ text }) {
      const notes = await caches.open('notes');
      await notes.put(`${location.origin}/notes/${crypto.randomUUID()}`, new Response(text));
      return `Saved note ${(await notes.keys()).length}`;
    },
  }),
};
