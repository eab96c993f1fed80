// What the tools that run a model's code have in common, whatever its language.
import { DURATION, FLAG, type Rule } from '../../shared/options.js';
import { DESCRIBE_WITH, type ToolSpec } from '../../shared/protocol.js';
import type { Tool } from '../../shared/tool.js';
import { textList, tolerantInput } from '../ready-made.js';
import { readKeys, type Keys } from '../spellings.js';
import { NONCE } from './sandboxed-frame.js';
import { declareTools } from './signatures.js';

export interface CodeOptions {
  /** The tools that the code may call, as `await tools.name(args)`. */
  tools?: readonly string[];
  timeoutMs?: number;
  /** Default false. */
  needsApproval?: boolean;
  /** The page's CSP nonce, for the frame's inline script. */
  nonce?: string;
}

export const CODE_RULES: Record<keyof CodeOptions, Rule> = {
  tools: textList('a list of tool names'),
  timeoutMs: DURATION,
  needsApproval: FLAG,
  nonce: NONCE,
};

/** What a model is told of a language, and what it may call it. */
export interface Language {
  description: string;
  /** How code calls tools. */
  calling: string;
  /** Describes the `code` argument. */
  code: string;
  /** Other keys for `code`, besides those of every language. */
  spellings: string[];
  /** What a `language` argument may say. */
  names: string[];
}

type Declaration = Pick<Tool<{ code: string }>, 'description' | 'input' | 'timeoutMs' | 'needsApproval'>;

/** The tools that the code may call, each once. */
export const callable = ({ tools }: CodeOptions): string[] | undefined => tools && [...new Set(tools)];

/** To spread into a tool. */
export function declareCodeTool(language: Language, options: CodeOptions): Declaration {
  const { description, calling, code, spellings, names } = language;
  const tools = callable(options);
  const declared = { type: 'object', properties: { code: { type: 'string', description: code } }, required: ['code'] };
  const accepted = { ...declared, properties: { ...declared.properties, language: { enum: names } } };
  // A Responses custom tool call gives its text as `input`.
  const keys: Keys = { code: ['input', 'script', 'source', 'expression', ...spellings], language: ['lang'] };
  return {
    description,
    ...(tools && {
      [DESCRIBE_WITH]: (others: ToolSpec[]) => `${description}\n\n${calling}\n\n${declareTools(tools, others)}`,
    }),
    input: tolerantInput(declared, (args) => readKeys(args, keys), accepted),
    timeoutMs: options.timeoutMs,
    needsApproval: options.needsApproval,
  };
}
