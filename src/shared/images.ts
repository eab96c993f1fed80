import type { ToolImage } from './output.js';

export const dataUrl = ({ mediaType, base64 }: ToolImage): string => `data:${mediaType};base64,${base64}`;
