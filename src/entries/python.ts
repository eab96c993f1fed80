export { pythonTool, type PythonOptions } from '../tools/python/index.js';
