export { aiSdkTools } from '../bridges/ai-sdk.js';
