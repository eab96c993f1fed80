'use client';
import { Chat, useChat, type UseChatHelpers, type UseChatOptions } from '@ai-sdk/react';
import type { ChatInit, UIMessage } from 'ai';
import { useEffect, useInsertionEffect, useState } from 'react';
import { ToolChat } from '../bridges/tool-chat.js';
import { check, isObject } from '../shared/options.js';
import type { AnyPool } from '../shared/tool-pool.js';
import { useLifetime } from './use-lifetime.js';

/** Those of `useChat`, except a `chat` that was made elsewhere. */
export type ToolChatOptions<Message extends UIMessage = UIMessage> = Exclude<
  UseChatOptions<Message>,
  { chat: unknown }
>;

function makeToolChat<Message extends UIMessage>(pool: AnyPool, options: ToolChatOptions<Message>): ToolChat<Message> {
  check('pool', pool, ['a pool or a scope', (value) => isObject(value) && 'run' in value]);
  if ('chat' in options) throw new TypeError('useToolChat makes its own chat. Pass it the options of that chat');
  // `@ai-sdk/react` may have a copy of `ai` to itself, whose classes are other types.
  return new ToolChat(pool, options as ChatInit<Message>, (init) => new Chat(init as never) as never);
}

/** `useChat`, with the pool's tools run and answered. `status` is `streaming` while they run, and `stop` stops them. */
export function useToolChat<Message extends UIMessage = UIMessage>(
  pool: AnyPool,
  options: ToolChatOptions<Message> = {},
): UseChatHelpers<Message> {
  // State and not a memo, which a hot reload would drop with the conversation in it.
  const [kept, keep] = useState(() => makeToolChat(pool, options));
  const tools = options.id && options.id !== kept.chat.id ? makeToolChat(pool, options) : kept;
  if (tools !== kept) keep(tools);

  useInsertionEffect(() => {
    tools.pool = pool;
    tools.options = options as ChatInit<Message>;
  });
  useLifetime(tools, () => void tools.stop());

  const [{ isBusy, error }, setActivity] = useState(tools.activity);
  useEffect(() => {
    tools.onActivity = setActivity;
    setActivity(tools.activity);
    void tools.restore();
    return () => void (tools.onActivity = undefined);
  }, [tools]);

  const chat = useChat<Message>({ ...options, chat: tools.chat as never });
  const { sendMessage, regenerate, stop, setMessages, clearError, addToolOutput, addToolApprovalResponse } = tools;
  const answers = { addToolOutput, addToolResult: addToolOutput, addToolApprovalResponse };
  const actions: object = { sendMessage, regenerate, stop, setMessages, clearError, ...answers };
  const status = error ? 'error' : isBusy && chat.status === 'ready' ? 'streaming' : chat.status;
  return { ...chat, ...actions, status, error: error ?? chat.error };
}
