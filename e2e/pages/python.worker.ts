import { serveTools } from 'toolpool/worker';
import { workspaceTools } from 'toolpool/workspace';

// The shell alone, which is enough for Python to reach the files.
serveTools({ shell: workspaceTools({ files: { 'given.txt': 'given' }, persist: self.name || undefined }).shell });
