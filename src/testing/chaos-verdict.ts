// What a result may be, given the plan of its call.
import { LANE_OF } from './chaos-tools.js';

/** What each act gives when nothing else gets there first. */
const OWN_ENDINGS = { answer: 'ok', wait: 'ok', stray: 'ok', throw: 'tool_error', fatal: 'tool_error' };
const INTERRUPTIONS = ['cancelled', 'worker_lost', 'worker_crashed'];
/** A failure whose review was cut short. */
const WITHHELD = 'The call did not succeed.';

/** Its code, or a name for the endings that share the code of a tool's own error. */
export function endingOf({ status, error, content }) {
  if (content.includes('would wait for ever')) return 'lane_cycle';
  if (/Its setup (threw|did not finish)/.test(content)) return 'setup_failed';
  return error?.code ?? status;
}

/** How a call must end if it may not run at all. */
function refusalOf({ name, flaw, decision }, isChild) {
  if (flaw === 'incomplete') return 'incomplete_call';
  if (name === 'constructor') return 'unknown_tool';
  if (flaw === 'cut') return 'invalid_arguments';
  if (!name.includes('guarded') || decision === 'approve') return undefined;
  if (decision === 'reject' || isChild) return 'not_approved';
}

/** `startsFail` is whether a worker of the run may fail to start. */
export function faultIn(plan, result, { isChild, startsFail }) {
  const { name, token, act, isPatient } = plan;
  const ending = endingOf(result);
  const quoted = /(?:token|Thrown by) (\d+);/.exec(result.content)?.[1];
  // A child's value goes to its parent, which checks it.
  const mustQuote = ending === 'ok' ? !isChild : ending === 'tool_error' && result.content !== WITHHELD;
  if ((mustQuote || quoted) && quoted !== `${token}`) return 'another call’s answer';
  const isAllowed = {
    timeout: !isPatient,
    pending: !isChild,
    lane_cycle: isChild && name in LANE_OF,
    setup_failed: name in LANE_OF || name === 'prepared',
    unknown_tool: name.startsWith('extra'),
    worker_start_failed: startsFail,
  };
  const isExpected = ending === (refusalOf(plan, isChild) ?? OWN_ENDINGS[act]) || INTERRUPTIONS.includes(ending);
  if (!isExpected && !isAllowed[ending]) return `ended as ${ending}`;
}

/** False if its plan or its result says that the tool was not run. */
export function mayHaveRun(plan, result, isChild) {
  const isUnrun = ['pending', 'unknown_tool', 'lane_cycle', 'setup_failed'].includes(endingOf(result));
  return !isUnrun && !refusalOf(plan, isChild) && !result.content.includes('did not run');
}
