// What passes between the pool and the place where a tool runs, be that a worker or the page.
import { cloneWith, type Parcel } from './clone.js';
import { describeThrown, type Severity, type Thrown, type ToolError } from './errors.js';
import type { Changes } from './memory.js';
import type { ToolImage } from './output.js';
import type { ObjectSchema } from './schema.js';
import type { ToolContext, ToolInfo } from './tool.js';

/** Under this key a ready-made page tool has the function that writes its description from the other tools. */
export const DESCRIBE_WITH = Symbol.for('toolpool.describeWith');

/** Under this key a ready-made tool has the `Service` that it offers to others. */
export const SERVICE = Symbol.for('toolpool.service');

/** Work that one ready-made tool does for another, on its own lane and state, with no events and no policy. */
export interface Service {
  name: string;
  run(request: unknown, context: ToolContext): Promise<unknown>;
}

/** What the pool knows of a tool. */
export interface ToolSpec extends Omit<ToolInfo, 'inputSchema' | 'timeoutMs'> {
  /** A string says why there is none. */
  inputSchema: ObjectSchema | string;
  timeoutMs?: number;
  cancelGraceMs?: number;
  /** Names the `setup` that it needs. A lane's tools share one. */
  setupKey?: string;
  /** Its lane keeps a second worker set up. */
  standby: boolean;
  /** It commits all its state, and so loses none with its worker. */
  isDurable: boolean;
  /** A page tool that loses its state, as a worker would, if a call outstays its grace period. */
  isKillable: boolean;
  appOnly: boolean;
  /** The name of its `Service`. */
  service?: string;
  /** For a page tool whose description tells of other tools. */
  describeWith?(others: ToolSpec[]): string;
}

/** Arguments to make copies of. They are JSON where that says all, which is far cheaper than a clone. */
export type PackedArgs = { form: 'json'; json: string } | { form: 'clone'; value: unknown };

export const unpack = (args: PackedArgs): unknown =>
  args.form === 'json' ? JSON.parse(args.json) : cloneWith((plain) => structuredClone(plain), args.value);

/** Arguments as a model wrote them. */
export interface TextInput {
  form: 'text';
  text: string;
  /** `object` if someone had parsed them, and the text was made from that. */
  source: 'text' | 'object';
  repair: boolean;
}

/** What repair made of a model's arguments. */
export interface Repaired {
  notes: string[];
  json: string;
}

/** A call's arguments as a model wrote them, or as the application gave them. */
export type GivenInput = TextInput | ({ form: 'value' } & Parcel);

/** A call's arguments, on their way to the tool. */
export type Input =
  | GivenInput
  /** As hooks judged them. Validating again could draw another random default, or transform a value twice. */
  | { form: 'judged'; args: PackedArgs }
  /** The schema makes objects that no message carries, so it must run again, and come to what hooks judged. */
  | { form: 'recheck'; given: GivenInput; judged: string };

/** What each kind of job gives. */
export interface Returns {
  /** Runs a tool's `setup`. Its input is what the lane has kept for that. */
  setup: undefined;
  /** Validates a call, so that hooks can judge it. */
  check: Checked;
  /** Runs a call, and makes the answer for a model. */
  answer: Answer;
  /** Runs a call, and gives the value that the tool returned. */
  value: unknown;
  /** Runs a call, and gives a copy of its value, with all that the copy holds as text for guardrails. */
  shown: { value: unknown; answer: Answer };
  /** As `shown`, for a model's code. Its copy is the value's JSON, so it gets no more than a model would. */
  json: { value: string | undefined; answer: Answer };
  /** Runs the tool's `Service` on the input. */
  service: unknown;
}

export interface Checked {
  args: PackedArgs;
  /** False if `args` is only the JSON of what the schema made. */
  isExact: boolean;
  needsApproval: boolean;
}

export interface Answer {
  content: string;
  images?: ToolImage[];
  /** The output's `data`, as JSON. */
  data?: string;
  files?: File[];
}

/** One trip to where a tool runs, as the pool is asked for it. */
export interface Request<Kind extends keyof Returns = keyof Returns> {
  kind: Kind;
  name: string;
  callId: string;
  input: Input;
  app: unknown;
  timeoutMs: number;
  maxOutputChars: number;
}

export interface Job extends Request {
  /** Unique among the jobs of its worker. */
  id: number;
  /** By `Date.now()`, the one clock that threads share. */
  sentAt: number;
  /** Whether other calls may run beside it in its worker. */
  isShared: boolean;
}

export interface Returned<Value = unknown> {
  status: 'returned';
  value: Value;
  /** What a worker moved to the page with the value, and so what moves on to a parent in another worker. */
  transfer?: Transferable[];
}

export interface Failed {
  status: 'failed';
  error: ToolError;
  severity: Severity;
  /** What the tool had to show all the same. */
  answer?: Answer;
}

/** The tool ended after it had heard that it should stop, so what it returned is void. */
export interface Stopped {
  status: 'stopped';
  thrown?: Failed;
}

export type Outcome = Returned | Failed | Stopped;

export const returned = (value: unknown): Returned => ({ status: 'returned', value });

export const failure = (error: ToolError, severity: Severity = 'error'): Failed => ({
  status: 'failed',
  error,
  severity,
});

/** For what a tool threw, or what was thrown on sending its arguments or value. */
export const toolFailure = (thrown: unknown, maxChars?: number, severity?: Severity): Failed =>
  failure({ code: 'tool_error', ...describeThrown(thrown, maxChars) }, severity);

export type StopReason = 'timeout' | 'cancelled';

/**
 * How the page reaches a worker that is too busy to read messages. Each is a blob URL, which the worker can request
 * synchronously, and which the page revokes: `stop` when a job there must stop, after `timeout` if that is why.
 */
export interface Flags {
  stop: string;
  timeout: string;
}

export const makeFlag = (): string => URL.createObjectURL(new Blob());

export interface Report {
  id: number;
  outcome: Outcome;
}

/** What a worker exposes through Comlink. The methods are fixed: a tool's name is data. */
export interface WorkerApi {
  /** Starts these jobs. Resolves once any job has ended, with all that have, or with none at the next `run`. */
  run(jobs: Job[]): Promise<Report[]>;
  stop(id: number, reason: StopReason, graceMs: number): void;
  /** For the jobs that start from now on. */
  setFlags(flags: Flags): void;
  /** Answers a job's `question` notice. */
  reply(id: number, number: number, answer: Returned | Failed): void;
}

/**
 * What a running job may ask of the page. `commit` asks for leave to make its effects final: if the page agrees, the
 * job can no longer be stopped, and its lane keeps `changes` once it returns. A job that was stopped gets no answer.
 */
export type Question = { kind: 'commit'; changes: Changes } | ClockQuestion | CallQuestion | ServiceQuestion;

/** Stops the job's own countdown, or lets it run again. */
interface ClockQuestion {
  kind: 'pause' | 'resume';
}

/** Asks for a `Service`. The value is `undefined` if no tool offers it. */
export interface ServiceQuestion {
  kind: 'service';
  name: string;
  request: unknown;
}

/** Asks for a nested call. Arguments that come as JSON are a model's: they get its treatment, and JSON back. */
export interface CallQuestion {
  kind: 'call';
  name: string;
  args: PackedArgs;
  timeoutMs?: number;
}

/** What a running job says, in a worker or on the page. */
export type JobNotice =
  | { toolpool: 'progress'; id: number; value: unknown }
  | { toolpool: 'repaired'; id: number; repaired: Repaired }
  /** From a killable tool. The job may be its `setup`, long since ended. */
  | { toolpool: 'state_lost'; id: number }
  | { toolpool: 'question'; id: number; number: number; question: Question };

/** What a worker says unasked. These are plain messages, since a Comlink callback would double the cost of a call. */
export type Notice =
  | JobNotice
  | { toolpool: 'ready'; tools: ToolSpec[] }
  /** Asks whether this very job must stop. The page revokes `flags` if so, and then `answered` in any case. */
  | { toolpool: 'must_stop'; id: number; flags: Flags; answered: string }
  | { toolpool: 'stray'; error: Thrown }
  | { toolpool: 'closing' };
