import { serveTools } from 'toolpool/worker';
import { workspaceTools } from 'toolpool/workspace';
import { neighbours, smallFiles } from '../../src/testing/workspace.js';

const { persist, seeds = 0 } = JSON.parse(self.name);

serveTools({ ...workspaceTools({ persist, files: smallFiles('seed', seeds) }), ...neighbours });
