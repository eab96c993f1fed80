/** Seeded draws. `pick` gives a key of `weights`, each as often as its weight says. */
export function dice(seed) {
  // Scrambled, or neighbouring seeds would begin with nearly the same draw.
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  const random = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  function pick(weights) {
    let left = random() * Object.values(weights).reduce((sum, weight) => sum + weight);
    return Object.keys(weights).find((name) => (left -= weights[name]) < 0);
  }
  return { random, pick };
}
