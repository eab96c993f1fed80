// `apply_patch` as a program in the shell, which is how Codex models learnt to edit files.
import { defineCommand, type Command, type InMemoryFs } from 'just-bash/browser';
import { describeThrown } from '../../shared/errors.js';
import { applyPatch } from './apply-patch.js';
import { entriesIn, mount } from './entries.js';
import { readStdin } from './stdin.js';

export function patchCommands(fs: InMemoryFs): Command[] {
  return ['apply_patch', 'applypatch'].map((name) =>
    defineCommand(name, async (args, context) => {
      try {
        const input = args[0] === undefined || args[0] === '-' ? readStdin(context) : args[0];
        if (args.length > 1 || !input.trim()) throw new Error('Give one patch, on standard input or as the argument.');
        // The script goes on after a patch that fails, so the patch is tried on a copy first.
        await applyPatch(await mount(await entriesIn(fs)), { input }, context.cwd);
        return { stdout: `${await applyPatch(fs, { input }, context.cwd)}\n`, stderr: '', exitCode: 0 };
      } catch (thrown) {
        return { stdout: '', stderr: `${name}: ${describeThrown(thrown).message}\n`, exitCode: 1 };
      }
    }),
  );
}
