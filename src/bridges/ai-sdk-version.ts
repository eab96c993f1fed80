// What differs between the AI SDK's versions.
import { customProvider } from 'ai';
import type { ToolImage } from '../shared/output.js';

type ImagePart =
  | { type: 'image-data'; mediaType: string; data: string }
  | { type: 'file'; mediaType: string; data: { type: 'data'; data: string } };

/**
 * `v3` in `ai` 6, `v4` in 7, and nothing before 6. The package exports no version, and looking for an export that one
 * version lacks would either fail a bundler's build or keep all of `ai` in the bundle.
 */
const specification = (): string | undefined => customProvider({}).specificationVersion;

/** Before 6 the SDK ignores `needsApproval`, so a tool would run unasked. */
export function checkAiVersion(): void {
  if (!specification()) throw new Error('toolpool/ai-sdk needs ai 6 or later, and the one installed is older');
}

/** `ai` 6 knows no `file` part, and 7 warns of every `image-data` part. */
export function toImagePart({ mediaType, base64 }: ToolImage): ImagePart {
  if (specification() === 'v3') return { type: 'image-data', mediaType, data: base64 };
  return { type: 'file', mediaType, data: { type: 'data', data: base64 } };
}
