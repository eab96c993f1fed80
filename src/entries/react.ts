export { useCalls, usePageTools, useToolPool } from '../react/pool-hooks.js';
