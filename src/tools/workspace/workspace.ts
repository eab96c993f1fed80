import type { InMemoryFs } from 'just-bash/browser';
import { invocationOf } from '../ready-made.js';
import type { ToolContext } from '../../shared/tool.js';
import { changesIn, mount } from './entries.js';
import { writeFiles, type Files } from './files.js';
import { ROOT } from './paths.js';
import type { Store } from './store.js';

/** Runs `work` on a copy of the files, and keeps what it changed only if it returns. */
export type Transact = <Value>(context: ToolContext, work: (fs: InMemoryFs) => Promise<Value>) => Promise<Value>;

export function openWorkspace(store: Store, initial: Files): Transact {
  return async (context, work) => {
    const entries = await store.load(context);
    const fs = await mount(entries);
    if (!entries.size) await writeFiles(fs, initial);
    const value = await work(fs);
    // Even `rm -rf` leaves the workspace's own folder, so that it is never taken for a new one.
    fs.mkdirSync(ROOT, { recursive: true });
    const changes = await changesIn(fs, entries);
    invocationOf(context).poll();
    if (changes.length) await store.save(changes, context);
    return value;
  };
}
