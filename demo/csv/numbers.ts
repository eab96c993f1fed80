export type DecimalMark = '.' | ',';

export interface Amount {
  value: number;
  /** A currency's sign, `%`, or nothing. */
  unit: string;
  hasFraction: boolean;
}

/** Sign, whole part, fraction and exponent. A leading zero, as in a postcode, makes it no number. */
function numberPattern(mark: DecimalMark): RegExp {
  const gap = `[${mark === '.' ? ',' : '.'}\\s'’]`;
  const whole = `0|[1-9]\\d*|[1-9]\\d{0,2}(?:${gap}\\d{3})+`;
  return new RegExp(`^([+−-]?)(?=[${mark}]?\\d)(${whole})?(?:[${mark}](\\d+))?(?:e([+-]?\\d{1,3}))?$`, 'i');
}

const PATTERNS = { '.': numberPattern('.'), ',': numberPattern(',') };
const UNIT = /(?<=^[(+−-]?)\p{Sc} ?|\s?[\p{Sc}%](?=\)?$)/u;
const PHONE = /^\+[\d ]{8,}$/;

/** Reads a number as a spreadsheet shows it: `1234.5`, `1.234,50 €`, `($1,234.50)`, `12%`. */
export function readNumber(text: string, mark: DecimalMark): Amount | undefined {
  if (PHONE.test(text)) return;
  const unit = UNIT.exec(text)?.[0] ?? '';
  const match = PATTERNS[mark].exec(text.replace(unit, '').replace(/^\((.+)\)$/, '-$1'));
  if (!match) return;
  const [, sign, whole = '0', fraction, exponent = '0'] = match;
  const shift = Number(exponent) - (unit.includes('%') ? 2 : 0);
  const size = Number(`${whole.replace(/\D/g, '')}.${fraction ?? 0}e${shift}`);
  const hasFraction = fraction !== undefined || shift !== 0;
  // A longer whole number is an id, whose last digits a float would change.
  if (size > (hasFraction ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER)) return;
  return { value: size && sign && sign !== '+' ? -size : size, unit: unit.trim(), hasFraction };
}
