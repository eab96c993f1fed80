export type { ComputerAction } from './actions.js';
export { computerTool, type ComputerDriver } from './computer-tool.js';
export { elementDriver } from './element-driver.js';
