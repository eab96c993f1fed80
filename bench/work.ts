// What every contender runs.

export const add = ({ a, b }) => a + b;
export const wait = ({ ms }) => new Promise((resolve) => setTimeout(resolve, ms));
export const huge = () => ({ text: 'x'.repeat(50e6) });

export function spin() {
  for (;;);
}

/** About a microsecond of arithmetic per step at the default width. */
export function compute({ steps, width = 500 }, checkpoint) {
  let state = 1;
  for (let step = 0; step < steps; step++) {
    state = mix(state, width);
    checkpoint?.();
  }
  return state;
}

function mix(state, width) {
  for (let turn = 0; turn < width; turn++) state = (Math.imul(state, 1_664_525) + turn) ^ (state >>> 15);
  return state;
}
