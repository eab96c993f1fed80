export { agentTools } from '../bridges/openai-agents.js';
