// `context.call`: a call like any other, under the policy of the one that made it.
import type { Catalog } from '../pool/catalog.js';
import type { PlacedTool } from '../pool/line.js';
import { CancelScope } from '../shared/cancel-scope.js';
import type { ToolError } from '../shared/errors.js';
import { inventId } from '../shared/ids.js';
import {
  failure,
  returned,
  type CallQuestion,
  type Failed,
  type GivenInput,
  type Returned,
} from '../shared/protocol.js';
import { CANCELLED } from '../shared/wording.js';
import { parseArguments } from './arguments.js';
import { Call, overload, type CallContext, type Fault } from './call.js';
import { deadlock, noSuchTool } from './endings.js';
import { runCall, type Turn } from './run-call.js';
import { forChild, withoutPolicy } from './settings.js';

const MAX_LEVELS = 8;
const MAX_CHILDREN = 10_000;

const TOO_DEEP: ToolError = { code: 'limit_exceeded', message: `Calls are nested over ${MAX_LEVELS} levels deep.` };
const TOO_MANY: ToolError = { code: 'limit_exceeded', message: `One call may make at most ${MAX_CHILDREN} others.` };

const topOf = (call: Call): Call => (call.context.parent ? topOf(call.context.parent) : call);

/** A child's failure is its parent's to catch. Only a fatal one, or a hook's, is the batch's business too. */
function onFault(child: Call, fault: Fault): void {
  const top = topOf(child);
  const isLate = fault.source === 'cancelled_teardown';
  if (isLate && (fault.severity !== 'fatal' || top.phase !== 'running')) {
    return child.reportLate(fault, top.scope.isCancelled);
  }
  top.context.onFault(top, fault);
  // Its batch is ending, so like that batch's other calls, its children stop.
  if (top.context.wants === 'answer') top.family!.scope.cancel();
}

/** Model-written code sends text, and has only a model's rights. */
function findTool(catalog: Catalog, { name, args }: CallQuestion, startError?: Error): PlacedTool | ToolError {
  const tool = catalog.find(name);
  if (tool && !(tool.appOnly && args.form === 'json')) return tool;
  return noSuchTool(name, catalog.list(), startError);
}

function turnFor(call: Call, tool: PlacedTool | ToolError, input: GivenInput, problem: ToolError | undefined): Turn {
  const { parent, services } = call.context;
  if (call.scope.isCancelled) return { kind: 'refuse', error: CANCELLED };
  if ('code' in tool) return { kind: 'refuse', error: tool };
  if (problem) return { kind: 'refuse', error: problem };
  if (parent!.ticket!.nesting.holdsUp(services.lanes.lineFor(tool)))
    return { kind: 'refuse', error: deadlock(tool.name, tool.lane) };
  return { kind: 'run', tool, ticket: call.join(tool), input };
}

async function runChild(parent: Call, question: CallQuestion): Promise<Returned | Failed> {
  const { services, batch } = parent.context;
  const { name, args, timeoutMs } = question;
  const { catalog } = services;
  const isKnown = catalog.isComplete || catalog.find(name);
  const startError = isKnown ? undefined : await parent.family!.scope.wait(catalog.load()).catch(() => undefined);
  // Nothing is awaited from here until the call is in line, since removing a tool cancels only the calls that are.
  const tool = findTool(catalog, question, startError);
  const policy = forChild(topOf(parent).context.settings, timeoutMs);
  const settings = 'appOnly' in tool && tool.appOnly ? withoutPolicy(policy) : policy;
  const wants = args.form === 'json' ? 'json' : 'value';
  const context: CallContext = { services, settings, batch, wants, parent, onFault };
  const names = { callId: inventId(), name };
  const call = new Call(context, parent.index, names, new CancelScope(parent.family!.scope));

  const parsed = args.form === 'json' ? parseArguments(args.json) : undefined;
  const input: GivenInput =
    args.form === 'json'
      ? { form: 'text', text: parsed!.text, source: 'text', repair: settings.repair }
      : { form: 'value', value: args.value, transfer: [] };
  const problem = overload(services.ledger) ?? parsed?.problem;
  if (!problem) call.args = parsed ? { form: 'json', json: parsed.text } : args;
  services.ledger.add(call, args.form === 'json' ? parsed!.value : args.value);

  const { status, content, error } = await runCall(call, turnFor(call, tool, input, problem));
  if (call.outcome) return call.outcome;
  // Where a hook has changed the ending, the parent gets the hook's words and nothing of the tool's.
  if (status !== 'ok') return failure({ code: error!.code, message: content });
  return returned(wants === 'json' ? JSON.stringify(content) : content);
}

export async function callChild(parent: Call, question: CallQuestion): Promise<Returned | Failed> {
  const family = parent.ensureFamily();
  const whole = topOf(parent).family!;
  // These make no call and no event, so that a flood of them costs next to nothing.
  if (family.scope.isCancelled) return failure(CANCELLED);
  if (parent.ticket!.depth >= MAX_LEVELS) return failure(TOO_DEEP);
  if (whole.descendants >= MAX_CHILDREN) return failure(TOO_MANY);
  whole.descendants++;
  return family.track(runChild(parent, question));
}
