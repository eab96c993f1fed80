export { aiSdkTools } from '../bridges/ai-sdk.js';
export { aiSdkDeclarations } from '../bridges/ai-sdk-declarations.js';
