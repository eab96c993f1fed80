// What the model is told, where more than one layer has to know the words.
import type { ToolError } from './errors.js';

export const CANCELLED: ToolError = { code: 'cancelled', message: 'The call was cancelled.' };
export const LANE_RESET = "[This tool's worker was restarted, so its in-memory state was reset.]\n";
export const NO_APPROVAL = 'The call needs an approval that was not given, and did not run.';

// These two follow the message of a call that was stopped.
export const DID_NOT_RUN = ' It did not run.';
export const MAY_HAVE_HAD_EFFECTS = ' It may have had effects: check before you repeat it.';
