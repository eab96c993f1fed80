import { serveTools } from 'toolpool/worker';
import { tool } from '../src/testing/calls.js';
import { add } from './work.js';

serveTools({ add: tool(add) });
