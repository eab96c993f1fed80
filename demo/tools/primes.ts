import { defineTool } from 'toolpool';
import { z } from 'zod';

function isPrime(number: number): boolean {
  for (let divisor = 2; divisor * divisor <= number; divisor++) if (number % divisor === 0) return false;
  return true;
}

export const countPrimes = defineTool({
  description: 'Counts the primes below a number, the slow way.',
  input: z.object({ below: z.int().max(1e9) }),
  readOnly: true,
  run({ below }, { checkpoint }) {
    let count = 0;
    for (let number = 2; number < below; number++) {
      if (!isPrime(number)) continue;
      count++;
      // Lets a cancel end the loop, so that the worker need not be killed.
      checkpoint();
    }
    return count;
  },
});
