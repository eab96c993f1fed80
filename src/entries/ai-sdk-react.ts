export { useToolChat, type ToolChatOptions } from '../react/use-tool-chat.js';
