import { createToolPool } from 'toolpool';
import { openaiChat } from 'toolpool/openai';

const pool = createToolPool({
  worker: () => new Worker(new URL('./tools.worker.ts', import.meta.url), { type: 'module' }),
});
const calls = ['now', 'parse', 'loop'].map((name) => ({ id: `call_${name}`, function: { name, arguments: '{}' } }));
const reply = { choices: [{ message: { role: 'assistant', tool_calls: calls } }] };

document.querySelector('button')!.addEventListener('click', async () => {
  const results = await pool.run(openaiChat.calls(reply));
  document.querySelector('pre')!.textContent = JSON.stringify(openaiChat.messages(reply, results), null, 2);
});
