import { serveTools } from 'toolpool/worker';
import { workspaceTools } from 'toolpool/workspace';

serveTools(workspaceTools({ persist: self.name || undefined }));
