import { obey } from '../pages/obey.js';
import * as measures from './measures.js';

obey(() => measures);
