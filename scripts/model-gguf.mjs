// Converts SmolLM2 from safetensors to 8-bit GGUF. llama.cpp's own converter needs Python and PyTorch, and is not packaged
// with its server.

const ALIGNMENT = 32;
const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR_TYPES = { F32: 0, Q8_0: 8 };
const BLOCK_SIZE = 32;
const TOKEN_TYPES = { normal: 1, control: 3 };
const TENSOR_NAMES = {
  'model.embed_tokens': 'token_embd',
  'model.norm': 'output_norm',
  input_layernorm: 'attn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  post_attention_layernorm: 'ffn_norm',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
};

const bytesOf = (array) => Buffer.from(array.buffer);
const uint32 = (value) => bytesOf(Uint32Array.of(value));
const uint64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (value) => Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
const ENCODERS = {
  uint32,
  string,
  int32: (value) => bytesOf(Int32Array.of(value)),
  float32: (value) => bytesOf(Float32Array.of(value)),
  bool: (value) => Buffer.of(Number(value)),
};

function encodeField([key, type, value]) {
  const [tag, encode] = [uint32(VALUE_TYPES[type]), ENCODERS[type]];
  if (!Array.isArray(value)) return Buffer.concat([string(key), tag, encode(value)]);
  return Buffer.concat([string(key), uint32(VALUE_TYPES.array), tag, uint64(value.length), ...value.map(encode)]);
}

function fieldsOf(config, tokenizer) {
  const tokens = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  const special = new Set(tokenizer.added_tokens.map(({ id }) => id));
  const tokenTypes = tokens.map((_, id) => (special.has(id) ? TOKEN_TYPES.control : TOKEN_TYPES.normal));
  return [
    ['general.architecture', 'string', 'llama'],
    ['llama.block_count', 'uint32', config.num_hidden_layers],
    ['llama.context_length', 'uint32', config.max_position_embeddings],
    ['llama.embedding_length', 'uint32', config.hidden_size],
    ['llama.feed_forward_length', 'uint32', config.intermediate_size],
    ['llama.attention.head_count', 'uint32', config.num_attention_heads],
    ['llama.attention.head_count_kv', 'uint32', config.num_key_value_heads],
    ['llama.attention.layer_norm_rms_epsilon', 'float32', config.rms_norm_eps],
    ['llama.rope.freq_base', 'float32', config.rope_theta],
    ['tokenizer.ggml.model', 'string', 'gpt2'],
    ['tokenizer.ggml.pre', 'string', 'smollm'],
    ['tokenizer.ggml.tokens', 'string', tokens],
    ['tokenizer.ggml.token_type', 'int32', tokenTypes],
    ['tokenizer.ggml.merges', 'string', tokenizer.model.merges],
    ['tokenizer.ggml.bos_token_id', 'uint32', config.bos_token_id],
    ['tokenizer.ggml.eos_token_id', 'uint32', config.eos_token_id],
    ['tokenizer.ggml.add_bos_token', 'bool', false],
  ];
}

function tensorName(source) {
  const [, layer, part] = /^(?:model\.layers\.(\d+)\.)?(.+)\.weight$/.exec(source) ?? [];
  if (!TENSOR_NAMES[part]) throw new Error(`The model has a tensor that this converter does not know: ${source}`);
  return `${layer ? `blk.${layer}.` : ''}${TENSOR_NAMES[part]}.weight`;
}

/** Rotary embedding pairs a head's two halves in Transformers, and its neighbouring rows in llama.cpp. */
function interleaveHalves(bytes, rows, headSize) {
  const rowSize = bytes.length / rows;
  const moved = Array.from({ length: rows }, (_, row) => {
    const inHead = row % headSize;
    const from = row - inHead + Math.floor(inHead / 2) + (inHead % 2) * (headSize / 2);
    return bytes.subarray(from * rowSize, (from + 1) * rowSize);
  });
  return Buffer.concat(moved);
}

/** A bfloat16 is the upper half of a float32. */
function widen(bytes) {
  const bits = new Uint32Array(bytes.length / 2).map((_, index) => bytes.readUInt16LE(index * 2) << 16);
  return new Float32Array(bits.buffer);
}

/** The least normal float16 that is no less than `least`: its value and its bits. */
function float16Above(least) {
  const exponent = Math.max(-14, Math.floor(Math.log2(least)));
  const mantissa = Math.max(0, Math.ceil((least / 2 ** exponent - 1) * 1024));
  return { value: (1 + mantissa / 1024) * 2 ** exponent, bits: (exponent + 15) * 1024 + mantissa };
}

/** Q8_0, which a CPU runs several times as fast as bfloat16: each block is a float16 scale and a byte per weight. */
function quantize(weights) {
  const bytes = Buffer.alloc((weights.length / BLOCK_SIZE) * (2 + BLOCK_SIZE));
  let at = 0;
  for (let start = 0; start < weights.length; start += BLOCK_SIZE) {
    const block = weights.subarray(start, start + BLOCK_SIZE);
    const scale = float16Above(block.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0) / 127);
    at = bytes.writeUInt16LE(scale.bits, at);
    for (const weight of block) at = bytes.writeInt8(Math.round(weight / scale.value), at);
  }
  return bytes;
}

function tensorsOf(config, safetensors) {
  const dataStart = 8 + Number(safetensors.readBigUInt64LE());
  const { __metadata__, ...index } = JSON.parse(safetensors.toString('utf8', 8, dataStart));
  return Object.entries(index).map(([source, { dtype, shape, data_offsets }]) => {
    if (dtype !== 'BF16') throw new Error(`This converter reads BF16 tensors, but ${source} is ${dtype}`);
    const name = tensorName(source);
    const bytes = safetensors.subarray(dataStart).subarray(...data_offsets);
    // llama.cpp takes norms only as float32.
    if (shape.length === 1) return { name, shape, type: 'F32', bytes: bytesOf(widen(bytes)) };
    const headSize = config.hidden_size / config.num_attention_heads;
    const rows = /attn_[qk]\./.test(name) ? interleaveHalves(bytes, shape[0], headSize) : bytes;
    return { name, shape, type: 'Q8_0', bytes: quantize(widen(rows)) };
  });
}

/** The pieces of a version 3 GGUF file, from the parsed `config.json` and `tokenizer.json` and the weights' bytes. */
export function toGguf(config, tokenizer, safetensors) {
  const fields = fieldsOf(config, tokenizer);
  const tensors = tensorsOf(config, safetensors);
  const header = [Buffer.from('GGUF'), uint32(3), uint64(tensors.length), uint64(fields.length)];
  header.push(...fields.map(encodeField));
  const data = [];
  let offset = 0;
  for (const { name, shape, type, bytes } of tensors) {
    header.push(string(name), uint32(shape.length), ...shape.toReversed().map(uint64));
    header.push(uint32(TENSOR_TYPES[type]), uint64(offset));
    data.push(padded(bytes));
    offset += data.at(-1).length;
  }
  return [padded(Buffer.concat(header)), ...data];
}
