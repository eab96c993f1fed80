import { isObject } from '../../shared/options.js';

/** Text and lists grow, objects merge, and a null or a label such as an id changes nothing that is there. */
export function mergeDelta(into: Record<string, unknown>, delta: object): void {
  for (const [field, value] of Object.entries(delta)) {
    const before = Object.hasOwn(into, field) ? into[field] : undefined;
    if (value === null || value === undefined || field === '__proto__') continue;
    if (typeof before === 'string' && typeof value === 'string') {
      if (!/^(role|id|type|channel|format|thought_signature)$/.test(field)) into[field] = before + value;
    } else if (Array.isArray(before) && Array.isArray(value)) for (const item of value) before.push(item);
    else if (isObject(before) && isObject(value)) mergeDelta(before, value);
    else if (Array.isArray(before) && typeof value === 'string') {
      // Mistral streams its reasoning as content parts, and then its answer as plain text.
      if (value) before.push({ type: 'text', text: value });
    } else if (typeof before === 'string' && Array.isArray(value)) {
      // Parts may also follow plain text.
      if (value.length) into[field] = [...(before ? [{ type: 'text', text: before }] : []), ...structuredClone(value)];
    } else into[field] = structuredClone(value);
  }
}
