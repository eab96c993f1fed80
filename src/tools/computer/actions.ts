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
  actions: (ComputerAction | { type: 'wait' } | { type: 'screenshot' })[];
  pending_safety_checks?: { id: string; code?: string; message?: string }[];
}

const NEEDS: Record<ComputerArguments['actions'][number]['type'], string[]> = {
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

export const ACCEPTED = listOf({ ...ACTION, allOf: byType }, { pending_safety_checks: { type: 'array' } });
