export { registerWithAnam } from '../channels/anam-sdk.js';
export { anam } from '../channels/anam.js';
