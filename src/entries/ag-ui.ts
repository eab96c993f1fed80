export { runAgUi } from '../bridges/ag-ui.js';
