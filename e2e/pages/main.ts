import * as toolpool from 'toolpool';
import * as pools from './pools.js';

Object.assign(window, pools, {
  toolpool,
  load: (name) => import(`./modules/${name}.ts`),
});
