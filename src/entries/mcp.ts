export { registerWithMcp, registerWithWebMcp } from '../bridges/mcp.js';
