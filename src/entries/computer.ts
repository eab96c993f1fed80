export type { ComputerAction } from '../tools/computer/actions.js';
export { computerTool, type ComputerDriver } from '../tools/computer/computer-tool.js';
export { elementDriver } from '../tools/computer/element-driver.js';
