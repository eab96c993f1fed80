export { javascriptTool, type JavascriptOptions } from '../tools/sandbox/index.js';
