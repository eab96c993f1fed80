import { checkOptions, DURATION, FLAG, isText, OBJECT } from '../../shared/options.js';
import { defineTool, type Tool } from '../../shared/tool.js';
import { databaseStore } from './database-store.js';
import { readFiles, writeFiles, type Files } from './files.js';
import { patchTool, type PatchTool } from './patch-tool.js';
import { localShellTool, shellTool, type LocalShellTool, type ShellTool } from './shell-tools.js';
import { pageStore } from './store.js';
import { openWorkspace } from './workspace.js';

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

/** A shell and a patch tool over one virtual file system. Spread them into `serveTools`. */
export function workspaceTools(options: WorkspaceOptions = {}): WorkspaceTools {
  checkOptions(options, { files: OBJECT, persist: ['a name', isText], timeoutMs: DURATION, needsApproval: FLAG });
  const { files = {}, persist, timeoutMs, needsApproval } = options;
  const transact = openWorkspace(persist ? databaseStore(persist) : pageStore, files);
  const forModel = { lane: 'workspace', timeoutMs, needsApproval };
  const forApp = { lane: 'workspace', timeoutMs, appOnly: true };
  return {
    shell: { ...shellTool(transact), ...forModel },
    local_shell: { ...localShellTool(transact), ...forModel },
    apply_patch: { ...patchTool(transact), ...forModel },
    workspace_write: defineTool({
      description: 'Puts files into the workspace.',
      run: (args: { files: Files }, context) => transact(context, (fs) => writeFiles(fs, args.files)),
      ...forApp,
    }),
    workspace_read: defineTool({
      description: 'Takes files out of the workspace.',
      run: ({ paths = ['.'] }: { paths?: string[] }, context) => transact(context, (fs) => readFiles(fs, paths)),
      ...forApp,
    }),
  };
}
