import { isObject } from '../../shared/options.js';
import { fromEitherUnit, fromSeconds, readKeys, type Fields, type Keys } from '../spellings.js';

export interface Point {
  x: number;
  y: number;
}

/** `keys` are held down meanwhile. */
type Pointing = Point & { keys?: string[] };

/** What a driver is asked to do. The shapes are those of OpenAI's computer tool. */
export type ComputerAction =
  | (Pointing & { type: 'click'; button?: 'left' | 'right' | 'wheel' | 'back' | 'forward' })
  | (Pointing & { type: 'double_click' })
  | (Pointing & { type: 'move' })
  | (Pointing & { type: 'scroll'; scroll_x?: number; scroll_y?: number })
  | { type: 'drag'; path: Point[]; keys?: string[] }
  | { type: 'keypress'; keys: string[] }
  | { type: 'type'; text: string };

export interface ComputerArguments {
  actions: (ComputerAction | { type: 'wait'; ms?: number } | { type: 'screenshot' })[];
  pending_safety_checks?: { id: string; code?: string; message?: string }[];
}

type ActionType = ComputerArguments['actions'][number]['type'];

const NEEDS: Record<ActionType, string[]> = {
  click: ['x', 'y'],
  double_click: ['x', 'y'],
  move: ['x', 'y'],
  scroll: ['x', 'y'],
  drag: ['path'],
  keypress: ['keys'],
  type: ['text'],
  wait: [],
  screenshot: [],
};

const HELD: Keys = { keys: ['modifiers'] };

/** Each action's optional keys, and the other spellings of any key. */
const TAKES: Record<ActionType, Keys> = {
  click: { button: [], ...HELD },
  double_click: HELD,
  move: HELD,
  scroll: { scroll_x: ['delta_x'], scroll_y: ['delta_y'], ...HELD },
  drag: HELD,
  keypress: { keys: [['key', (key) => [key].flat()]] },
  type: {},
  wait: { ms: ['duration_ms', ['seconds', fromSeconds], ['duration', fromEitherUnit('ms')]] },
  screenshot: {},
};

const NUMBER = { type: 'number' };
const POINT = { x: NUMBER, y: NUMBER };

const ACTION = {
  type: 'object',
  description: Object.entries(NEEDS)
    .map(([type, fields]) => `${type}(${fields.join(', ')})`)
    .join(', '),
  properties: {
    type: { type: 'string', enum: Object.keys(NEEDS) },
    ...POINT,
    button: { type: 'string', enum: ['left', 'right', 'wheel', 'back', 'forward'] },
    scroll_x: NUMBER,
    scroll_y: NUMBER,
    path: { type: 'array', minItems: 1, items: { type: 'object', properties: POINT, required: ['x', 'y'] } },
    keys: { type: 'array', items: { type: 'string' }, description: 'Pressed together, such as ["CTRL", "A"].' },
    text: { type: 'string' },
  },
  required: ['type'],
};

const listOf = (items: object, others = {}): object => ({
  type: 'object',
  properties: { actions: { type: 'array', maxItems: 1_000, items }, ...others },
  required: ['actions'],
});

export const DECLARED = listOf(ACTION);

const byType = Object.entries(NEEDS).map(([type, required]) => ({
  if: { not: { properties: { type: { const: type } }, required: ['type'] } },
  else: { required },
}));

const EXACT = {
  path: { ...ACTION.properties.path, items: { ...ACTION.properties.path.items, additionalProperties: false } },
  ms: { type: 'number', minimum: 0, maximum: 60_000 },
};

export const ACCEPTED = listOf(
  { ...ACTION, properties: { ...ACTION.properties, ...EXACT }, allOf: byType },
  { pending_safety_checks: { type: 'array' } },
);

/** All actions are declared as one shape, so some models fill in the other actions' fields with values like these. */
function isFiller(name: string, value: unknown): boolean {
  const isEmpty = value === 0 || value === '' || (Array.isArray(value) && !value.length);
  return Object.hasOwn(ACTION.properties, name) && (isEmpty || (name === 'button' && value === 'left'));
}

function tidyAction(action: unknown, index: number): unknown {
  if (!isObject(action)) return action;
  const type = action.type ?? action.action;
  // The schema words what is wrong with an unknown action.
  if (typeof type !== 'string' || !Object.hasOwn(NEEDS, type)) return { type: type ?? '' };
  const needed = Object.fromEntries(NEEDS[type as ActionType].map((name) => [name, []]));
  const keys: Keys = { type: ['action'], ...needed, ...TAKES[type as ActionType] };
  const meant = Object.entries(action).filter(([name, value]) => name in keys || !isFiller(name, value));
  return readKeys(Object.fromEntries(meant), keys, `Action ${index + 1} (${type})`);
}

const toList = (value: unknown): unknown[] => [value].flat();

export function tidy({ pending_safety_checks = [], ...given }: Fields): Fields {
  // A model that has one action in mind often sends it bare.
  const isBare = 'type' in given || typeof given.action === 'string';
  const { actions = [], ...notes } = isBare
    ? { actions: [given] }
    : readKeys(given, {
        actions: [
          ['actions', toList],
          ['action', toList],
        ],
      });
  return { ...notes, actions: toList(actions).map(tidyAction), pending_safety_checks };
}
