const NAMES = ['Enter', 'Tab', 'Backspace', 'Delete', 'Escape', 'Home', 'End', 'PageUp', 'PageDown', 'Insert'];
const ARROWS = ['Left', 'Right', 'Up', 'Down'];
const MODIFIERS = ['Control', 'Shift', 'Alt', 'Meta'];

const BY_SPELLING = new Map<string, string>([
  ...[...NAMES, ...MODIFIERS].map((name) => [name.toLowerCase(), name] as const),
  ...ARROWS.flatMap((way) => [way, `Arrow${way}`].map((name) => [name.toLowerCase(), `Arrow${way}`] as const)),
  ...Object.entries({ ctrl: 'Control', cmd: 'Meta', command: 'Meta', super: 'Meta', win: 'Meta', option: 'Alt' }),
  ...Object.entries({ return: 'Enter', esc: 'Escape', del: 'Delete', space: ' ' }),
]);

/** The `key` of a keyboard event, for a name as models write it. */
function toKey(name: string): string {
  const spelling = name.toLowerCase().replace(/(?<=\w)[ _](?=\w)/g, '');
  if (/^f\d\d?$/.test(spelling)) return spelling.toUpperCase();
  const key = BY_SPELLING.get(spelling) ?? ([...name].length === 1 ? spelling : undefined);
  if (!key) throw new Error(`There is no key named "${name}". Send text with a type action.`);
  return key;
}

/** Splits a chord, such as `['CTRL', 'A']` or `['ctrl+a']`, into what is held and what is pressed. */
export function readChord(names: string[] = []): { held: EventModifierInit; pressed: string[] } {
  const keys = names.flatMap((name) => name.split(/(?<=\w)\+(?=.)/)).map(toKey);
  const [ctrlKey, shiftKey, altKey, metaKey] = MODIFIERS.map((modifier) => keys.includes(modifier));
  const pressed = keys.filter((key) => !MODIFIERS.includes(key));
  return {
    held: { ctrlKey, shiftKey, altKey, metaKey },
    pressed: pressed.map((key) => (shiftKey && key.length === 1 ? key.toUpperCase() : key)),
  };
}
