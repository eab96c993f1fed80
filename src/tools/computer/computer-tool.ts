import { describeThrown } from '../../shared/errors.js';
import { check, FUNCTION } from '../../shared/options.js';
import { output, type ToolImage } from '../../shared/output.js';
import { failedOutput, tolerantInput } from '../ready-made.js';
import type { Tool } from '../../shared/tool.js';
import { ACCEPTED, DECLARED, tidy, type ComputerAction, type ComputerArguments } from './actions.js';

/** A screen that a model can use. Coordinates are pixels of its screenshots. */
export interface ComputerDriver {
  /** A throw ends the call, and its message goes to the model. */
  perform(action: ComputerAction, context: { signal: AbortSignal }): void | Promise<void>;
  screenshot(context: { signal: AbortSignal }): ToolImage | Promise<ToolImage>;
}

type ComputerTool = Tool<ComputerArguments, ComputerArguments, Promise<{ text: string; images: ToolImage[] }>>;

const WAIT_MS = 1_000;

/** Ends early at a cancel. */
function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener('abort', end);
    function end(): void {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      resolve();
    }
  });
}

/** Gives what went wrong, if anything did. */
async function performAll(
  driver: ComputerDriver,
  actions: ComputerArguments['actions'],
  signal: AbortSignal,
): Promise<string | undefined> {
  for (const [index, action] of actions.entries()) {
    try {
      if (action.type !== 'wait' && action.type !== 'screenshot') await driver.perform(action, { signal });
    } catch (thrown) {
      signal.throwIfAborted();
      const which = `Action ${index + 1} of ${actions.length} (${action.type})`;
      return `${which} failed. Those before it ran, and those after did not. ${describeThrown(thrown).message}`;
    }
    // Even no wait yields, so that the page can answer the action and a Stop can land.
    await pause(action.type === 'wait' ? (action.ms ?? WAIT_MS) : 0, signal);
    signal.throwIfAborted();
  }
}

/** A page tool that runs a model's mouse and keyboard actions in order, and answers with a screenshot. */
export function computerTool(driver: ComputerDriver): ComputerTool {
  check('driver.perform', driver?.perform, FUNCTION);
  check('driver.screenshot', driver.screenshot, FUNCTION);
  return {
    description:
      'Uses the screen with mouse and keyboard: runs the actions in order, then gives a screenshot. ' +
      'Coordinates are pixels of the screenshot, from its top left. Start with a screenshot action.',
    input: tolerantInput(DECLARED, tidy, ACCEPTED),
    lane: 'computer',
    needsApproval: (args) => !!args.pending_safety_checks?.length,
    async run({ actions }, { signal }) {
      const failure = await performAll(driver, actions, signal);
      const shown = output({
        text: failure ?? 'The screenshot shows the screen now.',
        images: [await driver.screenshot({ signal })],
      });
      return failure ? failedOutput('tool_error', shown) : shown;
    },
  };
}
