// Shows the caller's messages to the core, and makes the core's changes to copies of them.

import { expectBytes, isBinary } from "../ffi/arguments.js";
import { inheritedMembers } from "../ffi/values.js";

type Members = Record<string | number, unknown>;

export type Patch =
  | { op: "remove" }
  | { op: "set"; with: unknown }
  | { op: "within"; with: [string | number, Patch][] };

/** A plain-text attachment may come as bytes. More than this is sent as none, and counts as unread. */
const MAX_ATTACHMENT_BYTES = 64 * 1024;

/** A LangChain message, whose `toJSON` gives a stored form in which its members lie elsewhere. */
interface LangChainMessage extends Members {
  lc_kwargs: Members;
  getType(): string;
}

const isLangChain = (value: unknown): value is LangChainMessage =>
  typeof value === "object" && value !== null && "lc_kwargs" in value && "getType" in value;

/** The members of a message or a part that say who speaks, and what. */
const WORD_KEYS = ["role", "content", "parts", "text"];
/** The core refuses a number as a role, a part or a text. */
const UNREADABLE = 0;

/** Bytes are no words, though their Base64 would pass for some. JSON would leave a function out. */
const wordsOrUnreadable = (value: unknown) =>
  isBinary(value) || typeof value === "function" ? UNREADABLE : value;

/** A replacer for `JSON.stringify`, under whose keys {@link apply} finds the same members. */
export function view(this: Members, key: string, value: unknown): unknown {
  const original = this[key];
  if (typeof original === "bigint") return Number(original);
  if (WORD_KEYS.includes(key)) {
    if (Array.isArray(value)) return value.map(wordsOrUnreadable);
    if (wordsOrUnreadable(original) === UNREADABLE) return UNREADABLE;
  }
  if (typeof original !== "object" || original === null) return value;
  if (isLangChain(original)) return { ...original, lc_kwargs: undefined, type: original.getType() };
  if (!isBinary(original)) {
    // JSON has no getters, and a message without its content would be an empty one.
    const inherited = value === original ? inheritedMembers(original, WORD_KEYS) : [];
    return inherited.length > 0 ? { ...Object.fromEntries(inherited), ...original } : value;
  }
  if (original.byteLength > MAX_ATTACHMENT_BYTES) return "";
  return btoa(Array.from(expectBytes(key, original), (byte) => String.fromCharCode(byte)).join(""));
}

/**
 * A copy of `original` with the changes made, or `undefined` if it is removed. Only the containers
 * on the way to a change are copied. All else is the caller's own object.
 */
export function apply(original: unknown, patch: Patch): unknown {
  if (patch.op !== "within") return patch.op === "set" ? patch.with : undefined;
  if (Array.isArray(original)) {
    const changes = new Map(patch.with);
    return original.flatMap((item, index) => {
      const change = changes.get(index);
      return change?.op === "remove" ? [] : [change ? apply(item, change) : item];
    });
  }
  const copy = copyOf(original as Members);
  for (const [key, change] of patch.with) {
    if (change.op === "remove") delete copy[key];
    else define(copy, key, apply(copy[key], change));
  }
  if (copy.lc_kwargs) {
    // The arguments of its constructor hold the old content too, even in a clone without its class.
    const { content, contentBlocks, ...others } = copy.lc_kwargs as Members;
    const kept = Object.keys(others).map((key) => [key, key in copy ? copy[key] : others[key]]);
    copy.lc_kwargs = { ...Object.fromEntries(kept), content: copy.content };
  }
  return copy;
}

function copyOf(original: Members): Members {
  // What the core read of an object that writes itself is what it wrote.
  if (typeof original.toJSON === "function" && !isLangChain(original)) {
    return { ...original.toJSON() };
  }
  // A getter would not find its private field on the copy.
  const members = { ...Object.fromEntries(inheritedMembers(original, WORD_KEYS)), ...original };
  return Object.setPrototypeOf(members, Object.getPrototypeOf(original));
}

/** Unlike an assignment, this is right for any key, `__proto__` among them. */
function define(members: Members, key: string | number, value: unknown): void {
  Object.defineProperty(members, key, {
    value,
    enumerable: true,
    writable: true,
    configurable: true,
  });
}
