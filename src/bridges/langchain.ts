import type { CallbackManagerForToolRun } from '@langchain/core/callbacks/manager';
import { ToolMessage, type ContentBlock, type MessageContent } from '@langchain/core/messages';
import { StructuredTool, type ToolRunnableConfig } from '@langchain/core/tools';
import type { ToolResult } from '../shared/call.js';
import { dataUrl } from '../shared/images.js';
import { checkOptions, type Rule } from '../shared/options.js';
import { runOne } from '../shared/run-one.js';
import type { AnyPool } from '../shared/tool-pool.js';
import type { ToolInfo } from '../shared/tool.js';

/** LangGraph adds the writer of its `custom` stream. */
type Config = ToolRunnableConfig & { writer?: (chunk: unknown) => void };

interface LangchainOptions {
  /**
   * How a result's images are written, since no one way suits all of LangChain's models. Default `standard`: its
   * standard content blocks. `none` tells the model that they were left out.
   */
  images?: ImageStyle;
}

const IMAGE_STYLES = ['standard', 'openai-responses', 'none'] as const;
type ImageStyle = (typeof IMAGE_STYLES)[number];
const IMAGE_STYLE: Rule = [`one of ${IMAGE_STYLES.join(', ')}`, (value) => IMAGE_STYLES.includes(value as ImageStyle)];

type Body = { content: MessageContent } | { contentBlocks: ContentBlock.Standard[] };

function bodyOf({ content: text, images }: ToolResult, style: ImageStyle): Body {
  if (!images) return { content: text };
  if (style === 'none') return { content: `${text}\n[The images were left out: this model is not sent them.]` };
  if (style === 'openai-responses') {
    const parts = images.map((image) => ({ type: 'input_image', image_url: dataUrl(image) }));
    return { content: [{ type: 'input_text', text }, ...parts] };
  }
  const blocks = images.map(({ mediaType, base64 }) => ({ type: 'image' as const, mimeType: mediaType, data: base64 }));
  // Given as `content`, they would reach some providers unconverted.
  return { contentBlocks: [{ type: 'text' as const, text }, ...blocks] };
}

function toMessage(result: ToolResult, style: ImageStyle): ToolMessage {
  const { content: _content, images: _images, ...artifact } = result;
  const status = result.status === 'ok' ? 'success' : 'error';
  return new ToolMessage({
    ...bodyOf(result, style),
    tool_call_id: result.callId,
    name: result.name,
    status,
    artifact,
  });
}

class PoolTool extends StructuredTool {
  name: string;
  description: string;
  schema: StructuredTool['schema'];
  // Not `#` fields, which the object that `call` derives could not reach.
  private readonly pool: AnyPool;
  private readonly images: ImageStyle;

  constructor(pool: AnyPool, { name, description, inputSchema }: ToolInfo, images: ImageStyle) {
    super();
    this.pool = pool;
    this.images = images;
    this.name = name;
    this.description = description;
    // LangGraph's `tools` stream names a call by its run.
    this.defaultConfig = { runName: name };
    this.schema = inputSchema as StructuredTool['schema'];
  }

  /**
   * LangChain validates against `schema`, on the page, and would refuse arguments that the pool can repair. Models read
   * the same field, so it is blanked for the call alone.
   */
  override call: StructuredTool['call'] = (...args) => {
    const unchecked: StructuredTool = Object.create(this, { schema: { value: {} } });
    return StructuredTool.prototype.call.apply(unchecked, args);
  };

  protected async _call(args: object, manager?: CallbackManagerForToolRun, config?: Config): Promise<unknown> {
    const toolCallId = config?.toolCall?.id;
    const call = { id: toolCallId, name: this.name, arguments: args };
    const onProgress = (progress: unknown): void => {
      config?.writer?.({ toolCallId, name: this.name, progress });
      // Early releases of version 1 have no tool events. A callback that throws on one must not fail the call.
      manager?.handleToolEvent?.(progress).catch(() => {});
    };
    // An escalation is not thrown: an agent shows the model whatever a tool throws, and no guardrail has read that.
    const result = await runOne(this.pool, call, { signal: config?.signal, onProgress });
    if (toolCallId) return toMessage(result, this.images);
    // With no call to answer, a LangChain tool gives its bare content.
    if (result.status !== 'ok') throw new Error(result.content, { cause: result.error });
    return toMessage(result, this.images).content;
  }
}

/** The pool's tools as the `tools` of LangChain's `createAgent`, or of a LangGraph `ToolNode`. */
export async function langchainTools(pool: AnyPool, options: LangchainOptions = {}): Promise<StructuredTool[]> {
  if (!('contentBlocks' in ToolMessage.prototype)) {
    throw new TypeError('langchainTools needs @langchain/core 1 or later, and an older version is installed');
  }
  checkOptions(options, { images: IMAGE_STYLE });
  return (await pool.tools()).map((info) => new PoolTool(pool, info, options.images ?? 'standard'));
}
