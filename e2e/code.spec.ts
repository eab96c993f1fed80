import { CODE_CHECKS, CSP_WITH_TOOLS, CSP_WITHOUT_TOOLS } from './code-checks.js';
import { expect, test as base } from './fixtures.js';
import { FAULTS, VALUES } from './sandbox-cases.js';

const test = base.extend({
  run: ({ inPage }, use) =>
    use((...order) => inPage(async ([module, name, ...args]) => (await load(module))[name](...args), order)),
});

for (const [name, check] of Object.entries(CODE_CHECKS)) test(name, ({ run, server }) => check(run, server));

test('the description has the signatures of the listed tools that the pool or scope can see', async ({ run }) => {
  const { inPool, inScope, content } = await run('code', 'inScope');
  const declared = ({ description }) => description.match(/(?<=^ {2})[\w"-]+(?=\()/gm).join(' ');
  expect(declared(inPool)).toBe('add "echo-back" fail odd_values post guarded_post slow hang post_later hide js');
  expect(declared(inScope)).toBe('add js');
  expect(inScope.description).toContain('add(args: {\n    a: number;\n    /** @default 1 */\n    b?: number;\n  })');
  expect([inPool.readOnly, content]).toEqual([false, '[2,"unknown_tool"]']);
});

test('code with tools gives the same values and errors, under its documented CSP', async ({ run, server }) => {
  server.csp = CSP_WITH_TOOLS;
  const cases = [...VALUES, ...FAULTS];
  const codes = cases.map(([code]) => code);
  const results = await run('code', 'runAll', codes);
  expect(results.map(([, content], index) => [codes[index], content])).toEqual(cases);
});

const blocked = expect.stringContaining('Content Security Policy must allow');

for (const [name, csp, options, content] of [
  ['its documented CSP', CSP_WITH_TOOLS, {}, '2'],
  ['a nonce', "default-src 'self'; script-src 'self' 'nonce-abc1'; worker-src 'self' blob:", { nonce: 'abc1' }, '2'],
  ['the CSP for code without tools', CSP_WITHOUT_TOOLS, {}, blocked],
  ['a CSP that blocks its worker', "default-src 'self' 'unsafe-inline'", {}, blocked],
]) {
  test(`code with tools under ${name}`, async ({ run, server }) => {
    server.csp = csp;
    expect(await run('code', 'runAll', ['tools.add({ a: 1 })'], options)).toEqual([[expect.any(String), content, 0]]);
  });
}
