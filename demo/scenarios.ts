import type { RunOptions } from 'toolpool';
import { callFor, type ScriptedCall } from './commands.js';

/** One reply of the scripted model, given the contents of the results that it was last sent. */
export type Step = (results: string[]) => { text: string; calls?: ScriptedCall[]; quote?: boolean };

export interface Scenario {
  title: string;
  prompt: string;
  steps: Step[];
  options?: RunOptions;
  /** Presses Stop once the first call has finished, then sends this. */
  afterStop?: string;
}

const query = (sql: string): ScriptedCall => ({ name: 'sql_query', args: { sql } });
const search = (pattern: string): ScriptedCall => ({
  name: 'search_text',
  args: { pattern, path: 'server.log', show: 1 },
});
const primes = (below: number): ScriptedCall => ({ name: 'count_primes', args: { below } });
const shell = (command: string): ScriptedCall => ({ name: 'shell', args: { commands: [command] } });
const python = (code: string): ScriptedCall => ({ name: 'run_python', args: { code } });
const calling =
  (text: string, ...calls: ScriptedCall[]): Step =>
  () => ({ text, calls });
const quoting =
  (text: string): Step =>
  () => ({ text, quote: true });

const BACKTRACKING = search('^(.+)+#$');
const COUNT_ORDERS = query('SELECT count(*) AS orders FROM orders');
const TEA_PRICES = query("SELECT name, price FROM products WHERE category = 'Tea'");
const REVENUE = query(
  'SELECT category AS label, sum(price * quantity) AS value ' +
    'FROM orders JOIN products ON products.id = product_id GROUP BY 1 ORDER BY 2 DESC',
);

const ORDERS_BY_COUNTRY = `const countries = await tools.sql_query({ sql: 'SELECT DISTINCT country FROM customers ORDER BY 1 LIMIT 3' });
const count = async ({ country }) => {
  const sql = \`SELECT count(*) AS n FROM orders JOIN customers ON customers.id = customer_id WHERE country = '\${country.replaceAll("'", "''")}'\`;
  return { label: country, value: (await tools.sql_query({ sql }))[0].n };
};
const [bars, failures] = await Promise.all([
  Promise.all(countries.map(count)),
  tools.search_text({ pattern: ' 500 ', path: 'server.log', show: 0 }),
]);
await tools.draw_chart({ title: 'Orders by country', bars });
return { bars, failures };`;

function chartRevenue([, result = '']: string[]): ReturnType<Step> {
  // After a kill, a line that says so comes before the rows.
  const rows = /^\[\{.*\}\]$/m.exec(result)?.[0];
  return {
    text: 'They finished in any order, and came back in the order that I asked:',
    quote: true,
    calls: rows ? [{ name: 'draw_chart', args: { title: 'Revenue by category', bars: JSON.parse(rows) } }] : [],
  };
}

export const SCENARIOS: Scenario[] = [
  {
    title: 'Parallel calls',
    prompt: 'Do five things at once, then chart the revenue.',
    steps: [
      calling(
        'Here are five calls, with the slowest first.',
        primes(3_000_000),
        REVENUE,
        search('checkout 500'),
        shell('wc -l server.log'),
        { name: 'run_javascript', args: { code: 'return 2n ** 64n' } },
      ),
      chartRevenue,
      quoting('The chart comes from a page tool:'),
    ],
  },
  {
    title: 'Runaway query and regex',
    prompt: 'Run a query and a regex that never end, then count the orders.',
    options: { timeoutMs: 2_000 },
    steps: [
      calling(
        'Neither of the first two will ever return. The third waits behind the query, on the same lane.',
        query('WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n'),
        BACKTRACKING,
        COUNT_ORDERS,
      ),
      quoting(
        'A worker that ignores its signal is killed. A spare takes over, and opens the backup of the data. I was told:',
      ),
    ],
  },
  {
    title: 'Endless Python',
    prompt: 'Load the orders in Python, loop for ever, and then see what is left.',
    options: { timeoutMs: 3_000 },
    steps: [
      calling(
        'The first call waits for Python to load, off its clock. The second never ends, so it times out.',
        python("with open('orders.csv') as file:\n    orders = file.readlines()[1:]\nlaps = 0"),
        python('while True:\n    laps += 1'),
        python("f'{len(orders)} orders are loaded, and the loop ran {laps} laps.'"),
      ),
      quoting('The loop was interrupted, not killed, so the variables are still there:'),
    ],
  },
  {
    title: 'Code that calls tools',
    prompt: 'Chart the orders of three countries and count the failed requests, in one go.',
    steps: [
      calling('One piece of code makes all the calls. The timeline draws them under it.', {
        name: 'run_javascript',
        args: { code: ORDERS_BY_COUNTRY },
      }),
      quoting('Only what the code returned reached me:'),
    ],
  },
  {
    title: 'Stop in mid-batch',
    prompt: 'Start one quick job and two very long ones.',
    options: { timeoutMs: 60_000 },
    steps: [calling('Starting. The page will press Stop for you.', search('POST /cart'), primes(1e9), BACKTRACKING)],
    afterStop: 'What did you get before I stopped you?',
  },
  {
    title: 'One failure cancels the rest',
    prompt: 'Run three jobs, and give up on all of them if one fails.',
    options: { failFast: true, timeoutMs: 60_000 },
    steps: [
      calling(
        'This batch runs with failFast, and its last call has a mistake in it.',
        primes(1e9),
        BACKTRACKING,
        query('SELECT * FROM ordres'),
      ),
      quoting('Each call still has its answer:'),
    ],
  },
  {
    title: 'Approval',
    prompt: 'Raise the price of tea by 1.',
    steps: [
      calling(
        'A write needs your approval. The read after it waits for your answer.',
        { name: 'sql_write', args: { sql: "UPDATE products SET price = price + 1 WHERE category = 'Tea'" } },
        TEA_PRICES,
      ),
      quoting('This is how it went:'),
    ],
  },
  {
    title: 'Guardrails',
    prompt: 'List some email addresses, and wipe the workspace.',
    steps: [
      calling(
        'One guardrail reads what goes into a tool, and another what comes out.',
        query('SELECT email FROM customers LIMIT 3'),
        shell('rm -rf /workspace'),
        shell('ls'),
      ),
      quoting('This is all that reached me:'),
    ],
  },
  {
    title: 'Missing and repeated ids',
    prompt: 'Make four calls with sloppy ids.',
    steps: [
      calling(
        'Some servers do this: two calls share an id, one has a blank id, and one has none.',
        { ...primes(10), id: 'call_0' },
        { ...primes(100), id: 'call_0' },
        { ...primes(1_000), id: '' },
        { ...primes(10_000), id: null },
      ),
      quoting('Each answer came under an id of its own:'),
    ],
  },
];

const HELP = `I am a script, so I only know the scenarios, and commands like these:

~~~
SELECT name, price FROM products
/checkout 500/i server.log
$ grep -c cart server.log
js: [1, 2, 3].map((n) => n * n)
py: sum(range(10))
~~~

To chat freely, choose a real model above.`;

/** What the scripted model does for a user's message. */
export function stepsFor(prompt: string): Step[] {
  for (const scenario of SCENARIOS) {
    if (prompt === scenario.prompt) return scenario.steps;
    if (prompt === scenario.afterStop) return [quoting('Every call was answered, so we can simply go on:')];
  }
  const call = callFor(prompt);
  return call ? [calling('Running it.', call), quoting('It gave:')] : [calling(HELP)];
}
