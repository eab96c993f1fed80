import type { ToolError } from './errors.js';

export const CANCELLED: ToolError = { code: 'cancelled', message: 'The call was cancelled.' };
export const LANE_RESET = "[This tool's worker was restarted, so its in-memory state was reset.]\n";
