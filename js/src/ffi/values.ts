// Writes a caller's value as JSON text for the core to read, as python/paritygate/ffi/_values.py does.
// `JSON.stringify` would write a Map, a FormData or an Error as `{}`, and its text would pass unread.

import { isBinary } from "./arguments.js";

/** Deeper than the core reads, so what lies below changes no verdict. */
const MAX_DEPTH = 64;

// Unlike `instanceof`, this holds for a value from another realm.
const tagOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);

/** A string is taken for JSON text already. Throws a `TypeError` for what cannot be read. */
export function jsonText(name: string, value: unknown): string {
  if (value === undefined || typeof value === "function") throw unreadable(name, value);
  return typeof value === "string" ? value : writeJson(name, value);
}

export function writeJson(name: string, value: unknown, parents: readonly object[] = []): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number" && !Number.isFinite(value)) return `"${value}"`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (parents.includes(value)) throw new TypeError(`${name} holds itself`);
  if (parents.length >= MAX_DEPTH) return "null";
  if (isBinary(value)) throw unreadable(name, value);

  const path = [...parents, value];
  const write = (child: unknown) => writeJson(name, child, path);
  if ("toJSON" in value && typeof value.toJSON === "function") return write(value.toJSON());
  const members = (entries: Iterable<readonly [unknown, unknown]>) => {
    const keyText = (key: unknown) => JSON.stringify(typeof key === "string" ? key : write(key));
    const given = [...entries].filter(([, member]) => member !== undefined);
    return `{${given.map(([key, member]) => `${keyText(key)}:${write(member)}`)}}`;
  };
  switch (tagOf(value)) {
    case "Array":
      return `[${Array.from(value as unknown[], write)}]`;
    case "Set":
      // Sorted, because a Python set has no order.
      return `[${Array.from(value as Set<unknown>, write).sort()}]`;
    case "Map":
    case "FormData":
    case "URLSearchParams":
    case "Headers":
      return members(value as Iterable<[unknown, unknown]>);
    case "String":
    case "Number":
    case "Boolean":
      return write(value.valueOf());
    case "Object":
      if (hidesItsFields(value)) break;
      return members([...Object.entries(value), ...inheritedMembers(value).filter(isData)]);
  }
  throw unreadable(name, value);
}

/** The getters and data that `value` has from its prototypes, or those of them among `keys`. */
export function inheritedMembers(value: object, keys?: readonly string[]): [string, unknown][] {
  const found = new Map<string, unknown>();
  for (let above = Object.getPrototypeOf(value); above && !isRoot(above); ) {
    for (const key of keys ?? Object.getOwnPropertyNames(above)) {
      const { get, enumerable } = Object.getOwnPropertyDescriptor(above, key) ?? {};
      if ((get || enumerable) && !Object.hasOwn(value, key))
        found.set(key, Reflect.get(value, key));
    }
    above = Object.getPrototypeOf(above);
  }
  return [...found].filter(([, member]) => typeof member !== "function");
}

/** `Object.prototype`, of any realm. */
const isRoot = (prototype: object) => Object.hasOwn(prototype, "isPrototypeOf");

/** A getter that gives an instance of a class may make a new one each time, without end. */
const isData = ([, member]: [string, unknown]) =>
  tagOf(member) !== "Object" || isPlain(member as object);

function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || isRoot(prototype);
}

/** An instance of a class whose fields are all private. */
function hidesItsFields(value: object): boolean {
  return !isPlain(value) && Object.keys(value).length === 0;
}

function unreadable(name: string, value: unknown): TypeError {
  const type = (value as object | undefined)?.constructor?.name ?? tagOf(value);
  return new TypeError(`${name} must be made of JSON values, and cannot hold ${type}`);
}
