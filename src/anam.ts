export { registerWithAnam } from './bridges/anam.js';
export { anam } from './channels/anam.js';
