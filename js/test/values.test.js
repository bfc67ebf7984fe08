// JavaScript's own types as tool arguments. Those that Python has too are in the parity corpus.

import assert from "node:assert/strict";
import { it } from "node:test";
import { runInNewContext } from "node:vm";
import { Gate } from "paritygate";

const NOTE = "nut allergy";
const events = [];
const gate = new Gate({ onEvent: (event) => events.push(event) });

class Hidden {
  #note = NOTE;
  get note() {
    return this.#note;
  }
}

it("finds text wherever it is", () => {
  for (const args of [
    new URLSearchParams([
      ["note", NOTE],
      ["note", "tea"],
    ]),
    new Map([[{ note: NOTE }, 1]]),
    { note: Object(NOTE), id: 7n, when: new Date(Number.NaN) },
    Object.assign(new Hidden(), { item: "tea" }),
    Object.assign(Object.create({ note: NOTE }), { item: "tea" }),
    { line: { toJSON: () => NOTE } },
    runInNewContext(`new Map([["note", "${NOTE}"]])`),
  ]) {
    assert.equal(gate.checkToolCall("order", args).decision, "block");
  }
});

it("names what it cannot read", () => {
  const [cycle, form] = [{}, new FormData()];
  cycle.again = cycle;
  form.set("photo", new Blob([NOTE]));
  for (const [args, message] of [
    [form, /File|Blob/],
    [{ note: new Error(NOTE) }, /Error/],
    [{ note: Promise.resolve(NOTE) }, /Promise/],
    [[NOTE].values(), /Iterator|Object/],
    [new Hidden(), /Hidden/],
    [cycle, /itself/],
  ]) {
    assert.throws(() => gate.checkToolCall("order", args), { name: "TypeError", message });
  }
});

it("loses no event to its context", () => {
  gate.checkInput("One latte", { context: { id: 7n, cause: new Error("late") } });
  assert.deepEqual(events.at(-1).context, { id: "7", cause: "Error: late" });
});
