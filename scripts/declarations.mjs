// Reads the package's public API out of its built `.d.ts` files.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { format } from 'prettier';
import { parseSync } from 'vite';

/** A file's text, and its names: those it declares, those it imports, and those it exports. */
function readModule(file) {
  const text = readFileSync(file, 'utf8');
  const { program, comments, errors } = parseSync(file, text);
  if (errors.length) throw new Error(`${file}: ${errors[0].message}`);
  const module = { file, text, comments, declared: new Map(), imported: new Map(), exported: new Map() };
  for (const statement of program.body) {
    if (/^Export(All|Default)/.test(statement.type)) throw new Error(`${file} must export by name`);
    const from = statement.source?.value;
    for (const { local, imported, exported } of statement.specifiers ?? []) {
      if (exported) module.exported.set(exported.name, { name: local.name, from });
      else module.imported.set(local.name, { name: imported?.name ?? '*', from });
    }
    const declaration = statement.declaration ?? statement;
    for (const node of declaration.declarations ?? [declaration]) {
      if (!node.id) continue;
      const { name } = node.id;
      module.declared.set(name, [...(module.declared.get(name) ?? []), node]);
      if (statement.declaration) module.exported.set(name, { name });
    }
  }
  return module;
}

/** Where a name leads: to the package's own `nodes`, to another package's export, or for a global to nothing. */
function lookUp(module, { name, from }) {
  if (from && !from.startsWith('.')) return { external: `import('${from}').${name}` };
  if (from) {
    const source = readModule(resolve(dirname(module.file), from.replace(/\.js$/, '.d.ts')));
    if (!source.exported.has(name)) throw new Error(`${module.file} must import from ${from} by name`);
    return lookUp(source, source.exported.get(name));
  }
  if (module.imported.has(name)) return lookUp(module, module.imported.get(name));
  if (module.declared.has(name)) return { module, name, nodes: module.declared.get(name) };
}

const childrenOf = (node) =>
  Object.values(node)
    .flat()
    .filter((child) => child?.type);
const inferredIn = (node) =>
  node.type === 'TSInferType' ? [node.typeParameter] : childrenOf(node).flatMap(inferredIn);
const leftmost = (name) => (name.type === 'Identifier' ? name : leftmost(name.left ?? name.object));
const isPrivate = (node) => node.accessibility === 'private' || node.key?.type === 'PrivateIdentifier';

/** The type variables that a node brings into scope, which hide declarations of the same name. */
function variablesOf(node) {
  if (node.type === 'TSMappedType') return [node.key.name];
  const parameters = node.type === 'TSConditionalType' ? inferredIn(node.extendsType) : node.typeParameters?.params;
  return parameters?.map(({ name }) => name.name) ?? [];
}

/** The identifier by which a node refers to a declaration, if it does. */
function referenceIn(node) {
  const isHeritage = node.type === 'TSInterfaceHeritage' || node.type === 'TSClassImplements';
  const expression = isHeritage ? node.expression : node.computed ? node.key : undefined;
  const reference = node.typeName ?? node.exprName ?? node.superClass ?? expression;
  return reference && reference.type !== 'Literal' ? leftmost(reference) : undefined;
}

/** Prints declarations, and collects every other one that they refer to. */
class Listing {
  /** By file and name. Declarations that share a name are told apart as `Turn` and `Turn$2`, in the order found. */
  found = new Map();

  /** The text that stands for what `lookUp` gave. */
  refer({ external, module, name, nodes }) {
    if (external) return external;
    const id = `${module.file}#${name}`;
    if (!this.found.has(id)) {
      const namesakes = [...this.found.values()].filter((other) => other.name === name).length;
      const entry = { name, label: namesakes ? `${name}$${namesakes + 1}` : name };
      this.found.set(id, entry);
      entry.text = nodes.map((node) => this.#declaration(module, node, entry.label)).join('\n');
    }
    return this.found.get(id).label;
  }

  #declaration(module, node, label) {
    const afterName = this.#print(module, node, node.id.start + node.id.name.length);
    if (node.type === 'VariableDeclarator') return `declare const ${label}${afterName};`;
    return module.text.slice(node.start, node.id.start) + label + afterName;
  }

  /** A value's type, written in place: users reach that, but never the value's own name. */
  #typeOf(target) {
    const { module, nodes = [] } = target;
    if (nodes.length && nodes.every(({ type }) => type === 'TSDeclareFunction')) {
      return `{ ${nodes.map((node) => this.#print(module, node, node.id.end)).join(' ')} }`;
    }
    const type = nodes[0]?.id.typeAnnotation?.typeAnnotation;
    return type ? `(${this.#print(module, type)})` : `typeof ${this.refer(target)}`;
  }

  /** A node's text from `start` on, without comments and private members, and with its references resolved. */
  #print(module, root, start = root.start) {
    const edits = module.comments.map((comment) => [comment, '']);
    const visit = (node, outer) => {
      if (isPrivate(node)) return edits.push([node, '']);
      const variables = [...outer, ...variablesOf(node)];
      if (node.type === 'TSImportType') {
        const first = leftmost(node.qualifier);
        const target = lookUp(module, { name: first.name, from: node.source.value });
        edits.push([{ start: node.start, end: first.end }, this.refer(target)]);
      }
      // How `geminiLive.declare = declare` is emitted, inside a namespace.
      if (node.type === 'ExportNamedDeclaration' && node.specifiers.length) {
        const member = ({ local, exported }) => `var ${exported.name}: ${this.#typeOf(lookUp(module, local))};`;
        return edits.push([node, node.specifiers.map(member).join(' ')]);
      }
      const reference = referenceIn(node);
      const target = reference && !variables.includes(reference.name) && lookUp(module, reference);
      if (target && node.exprName === reference && !node.typeArguments) return edits.push([node, this.#typeOf(target)]);
      if (target) edits.push([reference, this.refer(target)]);
      for (const child of childrenOf(node)) visit(child, variables);
    };
    visit(root, []);

    let text = '';
    let position = start;
    for (const [span, replacement] of edits.sort(([a], [b]) => a.start - b.start)) {
      if (span.start < position || span.end > root.end) continue;
      text += module.text.slice(position, span.start) + replacement;
      position = span.end;
    }
    return text + module.text.slice(position, root.end);
  }
}

/** The names that a `.d.ts` file exports, values and types alike. */
export const exportsOf = (file) => [...readModule(file).exported.keys()].sort();

/**
 * What users can reach from `entries`, each `{ name, types }`: the exports of each, then every declaration that
 * those refer to, by name. Which file holds a declaration, and how that file is laid out, make no difference.
 */
export async function publicApi(entries) {
  const listing = new Listing();
  const lists = entries.map(({ name, types }) => {
    const module = readModule(resolve(types));
    const names = exportsOf(types).map((exported) => {
      const label = listing.refer(lookUp(module, module.exported.get(exported)));
      return label === exported ? label : `${label} as ${exported}`;
    });
    return `${name}: ${names.join(', ')}`;
  });
  const declarations = [...listing.found.values()].sort((a, b) => (a.label < b.label ? -1 : 1));
  const code = declarations.map(({ text }) => text.replace(/\n\s*\n/g, '\n')).join('\n\n');
  const style = { parser: 'typescript', singleQuote: true, printWidth: 120, objectWrap: 'collapse' };
  return `${lists.join('\n')}\n\n${await format(code, style)}`;
}
