// Which call a delta belongs to. Servers number every call 0 or not at all, and send ids that are blank, repeated or
// new on each fragment, so no one field can be trusted.
import { canonical } from '../../shared/json.js';
import { isObject, isText } from '../../shared/options.js';
import { ArgumentText, opensObject } from '../argument-text.js';
import { mergeDelta } from './merge-delta.js';
import { isCustom, type ChatToolCall } from './tool-call.js';

export interface CallDelta extends ChatToolCall {
  index?: number | null;
  type?: string | null;
}

/** A delta's fields, blank where it has none. */
interface Fragment {
  id: string;
  name: string;
  text: string;
}

export interface Draft {
  id: string;
  name: string;
  args: ArgumentText;
  /** A custom call's free text. */
  input?: string;
  /** Such as Gemini's `extra_content`, which holds its thought signature. */
  extra: Record<string, unknown>;
  /** Its fragments came under different ids, so a new id says nothing. */
  idsVary?: boolean;
  /** Its latest delta had no name. */
  wasNameless?: boolean;
  /** Its name came again after its arguments, as the head of another call does. */
  nextHead?: Fragment;
  /** The call that this one may turn out to be a second sending of. */
  follows?: Draft;
}

const hasStableId = ({ id, idsVary }: Draft): boolean => !!id && !idsVary;
const differ = (one: string, other: string): boolean => !!one && !!other && one !== other;

/** Whether a fragment that came at the place of `draft` is surely another call. */
function startsAnother(draft: Draft, { id, name, text }: Fragment): boolean {
  if (differ(name, draft.name)) return true;
  if (!name || !differ(id, draft.id) || draft.idsVary) return false;
  const { args, input } = draft;
  if (input !== undefined || args.isClosed) return true;
  return args.isBlank ? !text : opensObject(text) && !args.canTakeBrace;
}

/** Whether the draft only sends the call before it again. Without an id to say so, two equal calls are two calls. */
export function isEcho({ follows, id, args }: Draft): boolean {
  if (!follows) return false;
  const isSameId = hasStableId(follows) && !differ(id, follows.id);
  if (isSameId && args.isPlaceholder) return true;
  const isSummary = follows.args.fragments > 1 && args.fragments === 1;
  return (isSameId || isSummary) && canonical(args.join()) === canonical(follows.args.join());
}

export class CallDrafts {
  readonly all: Draft[] = [];
  readonly #byIndex = new Map<number, Draft>();
  readonly #byId = new Map<string, Draft>();
  #latest?: Draft;

  add({ index, id, type: _type, function: called, custom, ...extra }: CallDelta): void {
    const isFreeText = isCustom({ function: called, custom });
    const [name, given] = isFreeText ? [custom!.name, custom!.input] : [called?.name, called?.arguments];
    const fragment = {
      id: isText(id) ? id : '',
      name: isText(name) ? name : '',
      text: isObject(given) ? JSON.stringify(given) : typeof given === 'string' ? given : '',
    };
    const draft = this.#draftFor(fragment, index);
    if (!draft) return;
    this.#latest = draft;
    if (typeof index === 'number') this.#byIndex.set(index, draft);
    draft.id ||= fragment.id;
    draft.name ||= fragment.name;
    if (draft.id) this.#byId.set(draft.id, draft);
    draft.idsVary ||= !!fragment.text && differ(fragment.id, draft.id);

    const isResent = fragment.name && draft.wasNameless && fragment.text === draft.input;
    if (!isFreeText) draft.args.add(fragment.text);
    else if (!isResent) draft.input = (draft.input ?? '') + fragment.text;
    draft.wasNameless = !fragment.name;
    mergeDelta(draft.extra, extra);
  }

  #draftFor(fragment: Fragment, index: CallDelta['index']): Draft | undefined {
    const { id, name, text } = fragment;
    const draft = this.#candidate(fragment, index);
    if (!draft || startsAnother(draft, fragment)) return id || name || text ? this.#start({}) : undefined;
    if (!draft.args.isClosed) return draft;
    if (name) draft.nextHead = fragment;
    const { nextHead } = draft;
    if (!nextHead || !opensObject(text)) return draft;
    draft.nextHead = undefined;
    if (draft.args.isPlaceholder && hasStableId(draft)) return draft;
    return this.#start({ id: nextHead.id, name: draft.name, follows: draft });
  }

  #candidate({ id, name, text }: Fragment, index: CallDelta['index']): Draft | undefined {
    const atPlace = typeof index === 'number' ? this.#byIndex.get(index) : this.#latest;
    const withId = this.#byId.get(id);
    if (atPlace) return withId && differ(id, atPlace.id) ? withId : atPlace;
    // A new index is a new call, unless it brings the arguments that an earlier call lacks.
    // A gateway's `{}` comes in one piece, where a model's own may not.
    if (name) return withId?.args.isPlaceholder && withId.args.fragments === 1 ? withId : undefined;
    const earlier = id ? withId : this.#latest;
    return text && earlier?.name && (!earlier.args.isClosed || earlier.args.isPlaceholder) ? earlier : undefined;
  }

  #start(fields: Partial<Draft>): Draft {
    const draft = { id: '', name: '', args: new ArgumentText(), extra: {}, ...fields };
    this.all.push(draft);
    return draft;
  }
}
