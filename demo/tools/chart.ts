import { defineTool } from 'toolpool';
import { z } from 'zod';
import { addToChat } from '../view/chat.js';
import { element, place } from '../view/dom.js';

export const drawChart = defineTool({
  description: 'Draws a bar chart in the chat.',
  input: z.object({
    title: z.string(),
    bars: z
      .array(z.object({ label: z.coerce.string(), value: z.number() }))
      .min(1)
      .max(50),
  }),
  run({ title, bars }) {
    const values = bars.map(({ value }) => value);
    const axis = { from: Math.min(0, ...values), to: Math.max(0, ...values) };
    const rows = bars.flatMap(({ label, value }) => [
      element('span', '', label),
      element('span', 'chart-track', place(element('i'), Math.min(value, 0), Math.max(value, 0), axis)),
      element('span', 'chart-value', value.toLocaleString('en')),
    ]);
    addToChat(element('figure', 'chart', element('figcaption', '', title), element('div', '', ...rows)));
    return `Drew "${title}" with ${bars.length} bars.`;
  },
});
