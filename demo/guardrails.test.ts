import { expect, test } from 'vitest';
import { noEmailAddresses, noRecursiveRemoval } from './guardrails.js';

const removal = (...commands) => !!noRecursiveRemoval({ name: 'shell', arguments: { commands } });
const email = (content) => !!noEmailAddresses({}, { content });

test.each([
  'rm -rf /workspace',
  'ls && rm -f -R "a b"',
  'rm out --recursive',
  'echo "it\'s"; /bin/rm -r x',
  "bash -lc 'rm -r x'",
  'find . -type d | xargs rm -r',
  'for d in *; do rm -fr $d; done',
])('%s is refused', (command) => expect(removal('ls', command)).toBe(true));

test.each([
  'echo "rm -r is dangerous"',
  "grep 'rm -rf' notes.txt",
  'echo rm -r',
  'rm old-report.txt; ls -r',
  'rm --force x',
  'ls # and then; rm -r x',
  "cat > clean.sh <<'EOF'\nrm -r build\nEOF",
])('%s runs', (command) => expect(removal(command)).toBe(false));

test.each(['customer1@example.com', '[{"to":"a.b+c@mail.example.co.uk"}]', 'x@163.example', 'x@müller.example'])(
  '%s is withheld',
  (text) => expect(email(text)).toBe(true),
);

test.each(['zod@4.x', 'react@19.0.0-rc.beta', 'pkg@1.2.3.tgz', 'logo@2x.png', 'user@localhost', '@scope/name.js'])(
  '%s passes',
  (text) => expect(email(text)).toBe(false),
);
