import { obey } from '../e2e/pages/obey.js';
import * as code from './code.js';
import * as lanes from './lanes.js';
import * as measures from './measures.js';
import * as python from './python.js';

obey(() => ({ ...measures, ...lanes, ...code, ...python }));
