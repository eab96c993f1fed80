export { langchainTools } from '../bridges/langchain.js';
