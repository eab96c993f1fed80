import type { ToolResult } from '../shared/call.js';
import { cut } from '../shared/text.js';

/** What every WebRTC peer takes, whatever it negotiated. */
export const SAFE_MESSAGE_BYTES = 65_535;

/** The most of `result` whose message is within `maxBytes` of UTF-8. Images go first, then the middle of the text. */
export function fit(result: ToolResult, toMessage: (result: ToolResult) => object, maxBytes: number): ToolResult {
  const fits = (candidate: ToolResult): boolean => {
    const text = JSON.stringify(toMessage(candidate));
    return (
      text.length <= maxBytes && (text.length * 3 <= maxBytes || new TextEncoder().encode(text).length <= maxBytes)
    );
  };
  if (fits(result)) return result;

  const { images, ...rest } = result;
  const content = result.content + (images?.length ? '\n[Its images were too large to send.]' : '');
  const cutTo = (length: number): ToolResult => ({ ...rest, content: cut(content, length) });
  // A character takes one to six bytes once it is escaped, so the length is searched for.
  let low = 1;
  let high = Math.min(content.length, maxBytes);
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(cutTo(middle))) low = middle;
    else high = middle - 1;
  }
  return cutTo(low);
}
