// The manual's worker at the worst moment: each file is held when it is asked for, and free straight afterwards.
import { tools } from '../../../.build/stateful/database.worker.ts';

// This package declares no side effects, so the bundler would drop an import that nothing uses.
Object.assign(self, { tools });

const { prototype } = FileSystemFileHandle;
const open = prototype.createSyncAccessHandle;

prototype.createSyncAccessHandle = async function () {
  // SQLite tests the browser with a new file of its own, which no other worker would hold.
  if (this.name.startsWith('.opfs-sahpool-sync-check')) return open.call(this);
  const held = await open.call(this);
  return open.call(this).finally(() => held.close());
};
