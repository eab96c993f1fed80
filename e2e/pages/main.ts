import * as toolpool from 'toolpool';
import { obey } from './obey.js';
import * as pools from './pools.js';

const load = (name) => import(`./modules/${name}.ts`);

Object.assign(window, pools, { toolpool, load });
if (location.search === '?obey') obey(load);
