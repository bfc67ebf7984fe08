// Checks on what callers pass, for those who have no compiler to do it. No message quotes a value.

const kindOf = (value: unknown) =>
  value === null ? "null" : Array.isArray(value) ? "array" : typeof value;

export function wrongType(name: string, expected: string, value: unknown): TypeError {
  return new TypeError(`${name} must be ${expected}, not ${kindOf(value)}`);
}

export function expectString(name: string, value: unknown): string {
  if (typeof value !== "string") throw wrongType(name, "a string", value);
  return value;
}

export function optionalString(name: string, value: unknown): string | undefined {
  return value === undefined || value === null ? undefined : expectString(name, value);
}

/** A misspelt option would otherwise leave a protection silently off. */
export function expectOptions<T extends object>(options: T, known: readonly (keyof T)[]): T {
  if (kindOf(options) !== "object") throw wrongType("options", "an object", options);
  for (const key in options) {
    if (!known.includes(key)) {
      throw new TypeError(
        `unknown option ${JSON.stringify(key)}; the options are ${known.join(", ")}`,
      );
    }
  }
  return options;
}

export function expectPositive(name: string, value: number): number {
  // Timers take no more than this, and fire at once if given more.
  if (!(Number.isInteger(value) && value > 0 && value < 2 ** 31)) {
    throw new RangeError(`${name} must be a whole number from 1 to ${2 ** 31 - 1}`);
  }
  return value;
}

export type Binary = ArrayBufferView | ArrayBuffer;

// Unlike `instanceof`, this holds for a buffer from another realm, as in Next's edge sandbox.
const isArrayBuffer = (value: unknown): value is ArrayBuffer =>
  Object.prototype.toString.call(value) === "[object ArrayBuffer]";

export const isBinary = (value: unknown): value is Binary =>
  ArrayBuffer.isView(value) || isArrayBuffer(value);

export function expectBytes(name: string, value: unknown, expected = "bytes"): Uint8Array {
  if (ArrayBuffer.isView(value))
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (isArrayBuffer(value)) return new Uint8Array(value);
  throw wrongType(name, expected, value);
}

export function textOrBytes(name: string, value: unknown): Uint8Array {
  return typeof value === "string"
    ? new TextEncoder().encode(value)
    : expectBytes(name, value, "a string or bytes");
}
