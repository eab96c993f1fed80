import { expose } from 'comlink';
import * as work from './work.js';

expose({ ...work });
