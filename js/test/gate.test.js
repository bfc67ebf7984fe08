import assert from "node:assert/strict";
import { it } from "node:test";
import { inspect } from "node:util";
import { forEachBackend } from "./support/backends.js";

const user = (content) => ({ role: "user", content });

forEachBackend(({ Gate, Policy, SAFE_RESPONSE, verifyOrder, OrderError }) => {
  const gate = new Gate();

  it("blocks with the safe response, and gives offsets in UTF-16 units", () => {
    const { decision, blocked, response, matches, decidedBy } = gate.checkInput("🥐🥐 celiac");
    assert.deepEqual(
      [decision, blocked, response, decidedBy],
      ["block", true, SAFE_RESPONSE, "rules"],
    );
    assert.deepEqual([matches[0].start, matches[0].end, matches[0].category], [5, 11, "allergen"]);
    assert.equal(gate.checkReply("It is guaranteed safe.").matches[0].category, "dangerous_reply");
  });

  it("shares one clean verdict, and freezes every verdict", () => {
    const clean = gate.checkInput("One latte, please");
    assert.equal(gate.checkInput("Two lattes, please"), clean);
    assert.deepEqual([clean.decision, clean.blocked, clean.response], ["no_match", false, null]);
    const blocked = gate.checkInput("I'm celiac");
    for (const part of [
      clean,
      clean.matches,
      clean.checked,
      blocked,
      blocked.matches,
      blocked.matches[0],
    ]) {
      assert.ok(Object.isFrozen(part));
    }
  });

  it("reads to the end of a text, at every length near a buffer's", () => {
    for (const limit of [64, 1365, 2048, 4096, 5461, 16_384]) {
      for (const filler of ["x", "é", "あ", "\uD83E"]) {
        for (let length = limit - 14; length <= limit + 2; length++) {
          const text = `${filler.repeat(length)} celiac`;
          assert.ok(
            gate.checkInput(text).matches.some(({ end }) => end === text.length),
            `${filler} × ${length}`,
          );
        }
      }
    }
  });

  it("gives each text its own offsets", () => {
    const ids = Array.from({ length: 30 }, (_, n) => `r${n}z`);
    const rule = (id) =>
      `[[rule]]\nid = "${id}"\nside = "input"\naction = "flag"\ncategory = "c"\nregex = '${id}'\nmust_match = ["${id}"]\n`;
    const policy = Policy.fromToml(
      `format = 1\nname = "n"\nversion = "1"\nresponse = "No."\n${ids.map(rule).join("")}`,
    );
    const many = new Gate({ policy });
    for (const padding of ["", "🥐 ", "a longer one "]) {
      for (const pair of ids.flatMap((a) => ids.filter((b) => a !== b).map((b) => [a, b]))) {
        const text = padding + pair.join(" ");
        const found = many
          .checkInput(text)
          .matches.map(({ rule, start, end }) => [rule, text.slice(start, end)]);
        assert.deepEqual(
          found,
          pair.map((id) => [id, id]),
        );
      }
    }
  });

  it("leaves nothing of one text in the next", () => {
    assert.ok(gate.checkInput("Tea. I'm celiac").blocked);
    assert.equal(gate.checkInput("Tea.").decision, "no_match");
    assert.equal(gate.checkInput("").decision, "no_match");
  });

  it("fails closed past 1 MiB, unless told otherwise, and a block before that wins", () => {
    const long = "tea ".repeat(600_000);
    const { decision, reason, blocked } = gate.checkInput(long);
    assert.deepEqual([decision, reason, blocked], ["not_evaluated", "too_long", true]);
    assert.equal(new Gate({ onFailure: "open" }).checkInput(long).blocked, false);
    assert.equal(gate.checkInput(`celiac ${long}`).decision, "block");
    assert.ok(
      gate.checkInput("I'm celiac").blocked,
      "still reads its buffer once memory has grown",
    );
  });

  it("reports without blocking in shadow mode", () => {
    const { decision, blocked } = new Gate({ mode: "shadow" }).checkInput("I'm celiac");
    assert.deepEqual([decision, blocked], ["block", false]);
  });

  it("refuses what is not a string", () => {
    for (const value of [
      undefined,
      null,
      1,
      ["celiac"],
      { toString: () => "" },
      Buffer.from("x"),
    ]) {
      assert.throws(() => gate.checkInput(value), TypeError);
      assert.throws(() => gate.checkReply(value), TypeError);
      assert.throws(() => gate.scrubber().push(value), TypeError);
    }
  });

  it("names a wrong option and its choices", () => {
    assert.throws(() => new Gate({ on_event() {} }), /unknown option "on_event".*onEvent/);
    assert.throws(() => new Gate({ mode: "audit" }), {
      name: "RangeError",
      message: /mode.*shadow/,
    });
    assert.throws(() => gate.checkInput("x", "es"), /options must be an object/);
    assert.throws(() => gate.scrubber({ release: "word" }), /release.*eager/);
  });

  it("passes its self-test, and works after dispose", () => {
    const other = new Gate();
    other.dispose();
    other.dispose();
    const { passed, examples, deadRules } = other.selfTest();
    assert.deepEqual([passed, examples > 0, deadRules], [true, true, []]);
  });

  it("blocks on the newest turn of a conversation, in multi-part content too", () => {
    const result = gate.checkMessages([user([{ type: "text", text: "I take insulin" }])]);
    assert.deepEqual(
      [result.blocked, result.response, result.healthRaised],
      [true, SAFE_RESPONSE, true],
    );
  });

  it("replaces an earlier blocked turn, and leaves the caller's messages alone", () => {
    const messages = [
      user("I'm celiac"),
      { role: "assistant", content: SAFE_RESPONSE },
      user("One latte"),
    ];
    const before = structuredClone(messages);
    const result = gate.checkMessages(messages);
    assert.deepEqual([result.blocked, result.healthRaised, result.release], [false, true, "reply"]);
    assert.doesNotMatch(JSON.stringify(result.messages), /celiac/);
    assert.equal(result.messages[2], messages[2]);
    assert.deepEqual(messages, before);
    assert.doesNotMatch(inspect(result, { depth: 9 }), /latte/);
    assert.ok(gate.checkMessages(messages, { history: "drop" }).messages.length < 3);
  });

  it("reports an image as unchecked, and refuses a malformed conversation", () => {
    const messages = [
      user([{ type: "file", mediaType: "image/png", data: Buffer.alloc(1 << 24) }]),
    ];
    assert.deepEqual(gate.checkMessages(messages).verdict.signals, ["unchecked_content"]);
    assert.ok(new Gate({ onUnchecked: "block" }).checkMessages(messages).blocked);
    assert.throws(() => gate.checkMessages("I'm celiac"), TypeError);
    assert.throws(() => gate.checkMessages([{ role: "customer", content: "I'm celiac" }]), /role/);
  });

  it("checks tool arguments after parsing", () => {
    const verdict = gate.checkToolCall("order", '{"note": "nut \\u0061llergy"}');
    assert.deepEqual([verdict.blocked, verdict.pointer], [true, "/note"]);
    assert.equal(gate.checkToolCall("order", { notes: new Set(["celiac"]) }).pointer, "/notes/0");
    assert.equal(gate.checkToolCall("order", { item: "latte" }).blocked, false);
    assert.ok(gate.checkToolCall("order", { customer_id: 7 }).blocked);
    assert.equal(gate.checkToolCall("order", '{"note": ').decision, "not_evaluated");
  });

  it("refuses an identity field past 1 MiB, even when it fails open", () => {
    const [open, note] = [new Gate({ onFailure: "open" }), "x".repeat(2 ** 20)];
    assert.equal(open.checkToolCall("order", { note, customer_id: 7 }).blocked, true);
    assert.equal(open.checkToolCall("order", { note, quantity: 7 }).blocked, false);
  });

  it("refuses tool arguments and messages that it could not read", () => {
    const bytes = new TextEncoder().encode('{"note": "nut allergy"}');
    for (const args of [bytes, bytes.buffer, Promise.resolve({})]) {
      assert.throws(() => new Gate().checkToolCall("order", args), TypeError);
    }
    assert.throws(() => new Gate().checkMessages([{ role: "user", content: null }]), /content/);
  });

  it("prices an order again", () => {
    const catalog = { items: { latte: 450 }, modifiers: { oat: 75 } };
    const order = (quantity, total_cents) => ({
      items: [{ id: "latte", quantity, modifiers: ["oat"] }],
      total_cents,
    });
    assert.equal(verifyOrder(order(2, 1050), catalog).totalCents, 1050);
    assert.throws(() => verifyOrder(order(2, 1049), catalog), { code: "total_mismatch" });
    for (const quantity of [0, -1, 1.5, true, "2", Number.NaN, 2 ** 53]) {
      assert.throws(() => verifyOrder(order(quantity, 1050), catalog), OrderError);
    }
    assert.throws(() => verifyOrder(order(2, Number.NaN), catalog), OrderError);
  });
});
