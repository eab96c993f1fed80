export { workspaceTools, type WorkspaceOptions } from '../tools/workspace/index.js';
