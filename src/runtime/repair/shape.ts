import { isObject } from '../../shared/options.js';
import { allowsType, alternativesOf, partsOf, propertiesOf, valuesOf } from '../../shared/schema-branches.js';
import type { SchemaNode } from '../../shared/schema-branches.js';

/** A schema and all that it refers to or chooses among. Those that only point elsewhere are left out. */
function branchesOf(root: SchemaNode, node: unknown, seen: Set<unknown>): SchemaNode[] {
  if (node === false || seen.has(node)) return [];
  if (!isObject(node)) return [{}];
  seen.add(node);
  const others = [...partsOf(root, node), ...alternativesOf(node)];
  const isPointer = others.length > 0 && node.type === undefined && node.properties === undefined;
  return [...(isPointer ? [] : [node]), ...others.flatMap((other) => branchesOf(root, other, seen))];
}

const takesOtherNames = ({ properties, additionalProperties, patternProperties }: SchemaNode): boolean =>
  !!patternProperties || !!(additionalProperties ?? !properties);

/** What a JSON Schema allows at one place in the arguments. Where in doubt it allows more, so that less is changed. */
export class Shape {
  /** The names that an object here may have. */
  readonly fields: string[];
  /** Whether the schema says that an object here may have other names too. */
  readonly isOpen: boolean;
  /** Whether the schema says nothing of this place, or of anything below it. */
  readonly isAnything: boolean;
  readonly #root: SchemaNode;
  readonly #branches: SchemaNode[];
  readonly #objects: SchemaNode[];
  /** The shapes below this one, which every row of a long list asks for again. */
  readonly #known = new Map<string, Shape>();

  constructor(root: SchemaNode, nodes: unknown[] = [root]) {
    const seen = new Set();
    this.#root = root;
    this.#branches = nodes.flatMap((node) => branchesOf(root, node, seen));
    this.#objects = this.#branches.filter((branch) => allowsType(branch, 'object'));
    this.fields = [...new Set(this.#objects.flatMap((branch) => Object.keys(propertiesOf(branch))))];
    this.isAnything = this.#branches.every((branch) => Object.keys(branch).length === 0);
    this.isOpen = this.#objects.some(takesOtherNames);
  }

  allows(type: string): boolean {
    return this.#branches.some((branch) => allowsType(branch, type));
  }

  /** Leaves out the members of a union whose tag, such as `type: 'click'`, is not this object's. */
  narrowTo(object: Record<string, unknown>): Shape {
    if (this.#objects.length < 2) return this;
    const hasOtherTag = ([name, field]: [string, unknown]): boolean => {
      const tags = isObject(field) ? valuesOf(field) : [];
      return tags.length === 1 && typeof object[name] === 'string' && tags[0] !== object[name];
    };
    const fits = this.#objects.map((branch) => !Object.entries(propertiesOf(branch)).some(hasOtherTag));
    if (fits.every((each) => each === fits[0])) return this;
    return this.#below(`branches ${fits}`, () => this.#objects.filter((_branch, index) => fits[index]));
  }

  field(name: string): Shape {
    if (!this.fields.includes(name)) {
      return this.#below('other fields', () => this.#objects.map((branch) => branch.additionalProperties || true));
    }
    const declaring = (branch: SchemaNode): boolean => Object.hasOwn(propertiesOf(branch), name);
    return this.#below(`field ${name}`, () =>
      this.#objects.filter(declaring).map((branch) => propertiesOf(branch)[name]),
    );
  }

  item(index: number): Shape {
    const lists = this.#branches.filter((branch) => allowsType(branch, 'array'));
    // Before draft 2020-12, a tuple's places were a list under `items`.
    const placeIn = ({ prefixItems, items }: SchemaNode): unknown => [prefixItems, items].find(Array.isArray)?.[index];
    const key = lists.some(placeIn) ? `item ${index}` : 'items';
    return this.#below(key, () => lists.map((branch) => placeIn(branch) ?? branch.items));
  }

  #below(key: string, nodes: () => unknown[]): Shape {
    if (!this.#known.has(key)) this.#known.set(key, new Shape(this.#root, nodes()));
    return this.#known.get(key)!;
  }
}
