import { serveTools } from 'toolpool/worker';
import { tools } from './definitions';

serveTools(tools);
