// Rewrites code that has no `return` so that it gives a value, as a console would. Every line keeps its number.
import type { AnyNode, Expression, Options, parse, Token } from 'acorn';

/** The body of an async function. */
export interface Body {
  text: string;
  /** Where the code stops being JavaScript, if it does, and why. */
  fault?: { at: number; message: string };
}

/** The name under which the body finds the function that takes its last expression's value. */
export const KEEP = 'toolpool$keep';

// Parsing holds the page's thread. Long text costs little, and many tokens cost a lot.
const MAX_CHARS = 500_000;
const MAX_TOKENS = 15_000;

const OPTIONS: Options = {
  ecmaVersion: 'latest',
  allowReturnOutsideFunction: true,
  allowAwaitOutsideFunction: true,
  allowHashBang: false,
  preserveParens: true,
};

function bare(node: AnyNode): AnyNode {
  return node.type === 'ParenthesizedExpression' ? bare(node.expression) : node;
}

const isFunction = (node: AnyNode): boolean => /^(Arrow)?Function(Expression|Declaration)$/.test(bare(node).type);

/** Whether it is a function that can be called with no arguments. */
function isRunnable(given: AnyNode): boolean {
  const node = bare(given);
  if (!('generator' in node) || node.generator) return false;
  return node.params.every(({ type }) => type === 'AssignmentPattern' || type === 'RestElement');
}

/** A timer's id is no answer. */
function startsTimer(node: AnyNode): boolean {
  if (node.type === 'AssignmentExpression') return startsTimer(node.right);
  if (node.type !== 'CallExpression') return false;
  const callee = node.callee.type === 'MemberExpression' ? node.callee.property : node.callee;
  return callee.type === 'Identifier' && /^set(Timeout|Interval)$/.test(callee.name);
}

const lastOf = (statements: AnyNode[]): AnyNode | undefined =>
  statements.findLast(({ type }) => type !== 'EmptyStatement' && type !== 'FunctionDeclaration');

/** The expressions that a statement may end with, in the code's order. */
function endings(node?: AnyNode | null): Expression[] {
  switch (node?.type) {
    case 'ExpressionStatement':
      return startsTimer(node.expression) ? [] : [node.expression];
    case 'BlockStatement':
      return endings(lastOf(node.body));
    case 'IfStatement':
      return [...endings(node.consequent), ...endings(node.alternate)];
    case 'TryStatement':
      return [...endings(node.block), ...endings(node.handler?.body)];
    default:
      return [];
  }
}

function definitions(node: AnyNode): [name: string, value: AnyNode][] {
  if (node.type === 'FunctionDeclaration') return [[node.id!.name, node]];
  if (node.type !== 'VariableDeclaration') return [];
  return node.declarations.flatMap(({ id, init }) => (id.type === 'Identifier' && init ? [[id.name, init]] : []));
}

/** In code that only declares things, the function that is its point: one that nothing else mentions, so has not run. */
function entryPoint(statements: AnyNode[], tokens: Token[]): string | undefined {
  const last = lastOf(statements);
  const named =
    last?.type === 'ExpressionStatement' && last.expression.type === 'Identifier' ? last.expression : undefined;
  const others = statements.filter((node) => !(named && node === last));
  if (!others.every((node) => /Declaration|Empty/.test(node.type) || 'directive' in node)) return;

  const mentions = new Map<unknown, number[]>();
  for (const token of tokens.filter(({ type, start }) => type.label === 'name' && start !== named?.start)) {
    const name: unknown = Reflect.get(token, 'value');
    if (!mentions.has(name)) mentions.set(name, []);
    mentions.get(name)!.push(token.start);
  }
  if (mentions.has('eval')) return;
  const unused = others.flatMap(definitions).flatMap(([name, node]) => {
    const outside = (mentions.get(name) ?? []).filter((at) => at < node.start || at >= node.end);
    // A variable's own name stands outside its function.
    return isRunnable(node) && outside.length === (node.type === 'FunctionDeclaration' ? 0 : 1) ? name : [];
  });
  const wanted = named?.name ?? (unused.length === 1 ? unused[0] : 'main');
  return unused.find((name) => name === wanted);
}

function rewrite(code: string, statements: AnyNode[], tokens: Token[]): string {
  const entry = entryPoint(statements, tokens);
  if (entry) return `${code}\n;return ${entry}();`;
  let [text, done] = ['', 0];
  for (const node of endings(lastOf(statements))) {
    if (isFunction(node) && !isRunnable(node)) continue;
    const source = code.slice(node.start, node.end);
    // The space keeps it apart from a keyword, as in `else[1]`.
    text += code.slice(done, node.start) + (isFunction(node) ? ` return (${source})()` : ` ${KEEP}((${source}))`);
    done = node.end;
  }
  return text + code.slice(done);
}

type Reading = Body & { statements: AnyNode[] };

function read(source: string, parser: typeof parse): Reading | undefined {
  const tokens: Token[] = [];
  const onToken = (token: Token): void => {
    tokens.push(token);
    if (tokens.length > MAX_TOKENS) throw new RangeError('Too many tokens');
  };
  try {
    const statements = parser(source, { ...OPTIONS, onToken }).body;
    return { text: rewrite(source, statements, tokens), statements };
  } catch (thrown) {
    const { pos: at, message } = thrown as Error & { pos?: number };
    if (at === undefined) return undefined;
    // The parser ends its message with a line and column.
    return { text: source, statements: [], fault: { at, message: message.replace(/ \(\d+:\d+\)$/, '') } };
  }
}

/** Gives nothing for code that is too long to read. */
export function withValue(code: string, parser: typeof parse): Body | undefined {
  const asStatements = code.length > MAX_CHARS ? undefined : read(code, parser);
  if (!asStatements) return undefined;
  const [first] = asStatements.statements;
  // `{ a: 1 }` parses as a block with a label, and a function with no name does not parse at all.
  const isLabelled = first?.type === 'BlockStatement' && first.body[0]?.type === 'LabeledStatement';
  if (!asStatements.fault && !isLabelled) return asStatements;
  if (!/^\s*(\{|function\b|async\b|\/[/*])/.test(code)) return asStatements;
  const asExpression = read(`(${code.trimEnd().replace(/;$/, '')}\n)`, parser);
  if (!asExpression) return undefined;
  const [only, ...more] = asExpression.statements;
  const isOne =
    only?.type === 'ExpressionStatement' && only.expression.type === 'ParenthesizedExpression' && !more.length;
  if (isOne) return asExpression;
  // The reading that got further is the one that was meant.
  const [fault, other] = [asStatements.fault, asExpression.fault];
  if (!fault || !other || other.at - 1 <= fault.at) return asStatements;
  return { text: code, fault: { ...other, at: other.at - 1 } };
}
