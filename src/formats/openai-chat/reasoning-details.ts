// OpenRouter streams a thought as many `reasoning_details` of one index, and its signature as one more.
// The signature holds only for the whole text, so they must go back as one.
import { isObject } from '../../shared/options.js';

type Detail = Record<string, unknown>;

const TEXT_FIELDS = ['text', 'summary'];

function continues(detail: Detail, piece: Detail): boolean {
  const conflicts = (field: string): boolean => !!detail[field] && !!piece[field] && detail[field] !== piece[field];
  // An encrypted thought comes whole, and text after a signature is the next thought.
  const isNext = piece.data || (detail.signature && !piece.signature && piece.text);
  return !isNext && !['type', 'id', 'signature'].some(conflicts);
}

/** Claude refuses a thought that was stopped before its signature. */
const lacksSignature = ({ type, format, signature }: Detail): boolean =>
  type === 'reasoning.text' && String(format).startsWith('anthropic') && !signature;

export function joinDetails(pieces: unknown[], isCutOff: boolean): Detail[] {
  const details: Detail[] = [];
  const byIndex = new Map<unknown, Detail>();
  for (const piece of pieces.filter(isObject)) {
    const detail = byIndex.get(piece.index);
    if (detail && continues(detail, piece)) {
      for (const [field, value] of Object.entries(piece)) {
        if (TEXT_FIELDS.includes(field)) detail[field] = `${detail[field] ?? ''}${value ?? ''}`;
        else detail[field] ||= value;
      }
    } else {
      details.push({ ...piece });
      byIndex.set(piece.index, details.at(-1)!);
    }
  }
  return isCutOff ? details.filter((detail) => !lacksSignature(detail)) : details;
}
