import { InMemoryFs } from 'just-bash/browser';
import { failureOf } from '../../runtime/answer.js';
import type { SetupContext } from '../../shared/lane.js';
import { checkOptions, DURATION, FLAG, isText, OBJECT } from '../../shared/options.js';
import type { Tool } from '../../shared/tool.js';
import { durable, invocationOf, offering } from '../ready-made.js';
import { Conflict, databaseStore } from './database-store.js';
import type { Entries } from './entries.js';
import { copyFiles, readFiles, writeFiles, type Files } from './files.js';
import { patchTool, type PatchTool } from './patch-tool.js';
import { localShellTool, shellTool, type LocalShellTool, type ShellTool } from './shell-tools.js';
import { pageStore } from './store.js';
import type { SyncRequest } from './sync.js';
import { transact, Workspace } from './workspace.js';

export interface WorkspaceOptions {
  /** What a new workspace starts with. */
  files?: Files;
  /** A name under which the files are kept in IndexedDB, so that they survive a reload. Default: as long as the pool. */
  persist?: string;
  /** The most that a call may run, whatever its `timeout_ms`. Default: the pool's. */
  timeoutMs?: number;
  /** For the model's three tools. Default false. */
  needsApproval?: boolean;
}

type AppTool<Args, Value> = Tool<Args, Args, Promise<Value>>;

type WorkspaceTools = {
  shell: ShellTool;
  local_shell: LocalShellTool;
  apply_patch: PatchTool;
  /** For `pool.call`: writes all the files, or none. */
  workspace_write: AppTool<{ files: Files }, void>;
  /** For `pool.call`: gives the files at or under `paths`. Default: all. */
  workspace_read: AppTool<{ paths?: string[] }, Record<string, Uint8Array<ArrayBuffer>>>;
};

/** Opens the workspace, off any call's clock. */
function opener({ files = {}, persist }: WorkspaceOptions): (context: SetupContext) => Promise<Workspace> {
  const initial = copyFiles(files);
  return durable(async (context, kept) => {
    const workspace = new Workspace(persist ? databaseStore(persist) : pageStore(kept as Entries), initial);
    await workspace.commit(await workspace.begin(), invocationOf(context)).catch((thrown: unknown) => {
      // Another tab has just put in its own initial files.
      if (!(thrown instanceof Conflict)) throw thrown;
    });
    return workspace;
  });
}

/** Makes a tool's whole call one transaction, which is committed only if the call succeeds. */
function atomic<Args, Value>(tool: Tool<Args, Args, Promise<Value>>): Tool<Args, Args, Promise<Value>> {
  return {
    ...tool,
    async run(args, context) {
      const workspace = context.state as Workspace;
      const transaction = await workspace.begin();
      const value = await tool.run(args, { ...context, state: transaction });
      if (!failureOf(value)) await workspace.commit(transaction, invocationOf(context));
      return value;
    },
  };
}

const write: WorkspaceTools['workspace_write'] = {
  description: 'Puts files into the workspace.',
  run: ({ files }, context) => transact(context, (fs) => writeFiles(fs, files)),
};

const read: WorkspaceTools['workspace_read'] = {
  description: 'Takes files out of the workspace.',
  run: ({ paths = ['.'] }, context) => transact(context, (fs) => readFiles(fs, paths)),
};

const sync = offering({
  name: 'workspace',
  run: (request, context) => (context.state as Workspace).sync(request as SyncRequest, invocationOf(context)),
});

/** A shell and a patch tool over one virtual file system. Spread them into `serveTools`. */
export function workspaceTools(options: WorkspaceOptions = {}): WorkspaceTools {
  checkOptions(options, { files: OBJECT, persist: ['a name', isText], timeoutMs: DURATION, needsApproval: FLAG });
  // It exports no version, and 3.4 lacks this method.
  if (!('createExclusive' in InMemoryFs.prototype)) {
    throw new Error('toolpool/workspace needs just-bash 3.6 or later, and the one installed is older');
  }
  const common = { lane: 'workspace', setup: opener(options), timeoutMs: options.timeoutMs, ...sync };
  const forModel = { ...common, needsApproval: options.needsApproval };
  const forApp = { ...common, appOnly: true };
  return {
    shell: { ...atomic(shellTool()), ...forModel },
    local_shell: { ...atomic(localShellTool()), ...forModel },
    apply_patch: { ...atomic(patchTool()), ...forModel },
    workspace_write: { ...atomic(write), ...forApp },
    workspace_read: { ...atomic(read), ...forApp },
  };
}
