import assert from "node:assert/strict";
import { it } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { collect, forEachBackend } from "./support/backends.js";

const RISKY = "Good choice 🥐. It is nut-free. Enjoy.";

forEachBackend(({ Gate, SAFE_RESPONSE }) => {
  const gate = new Gate();

  for (const release of ["sentence", "eager", "reply"]) {
    it(`does not depend on the chunks, under ${release}`, () => {
      const whole = gate.scrub([RISKY], { release });
      const expected = [...whole].join("");
      assert.ok(expected.endsWith(SAFE_RESPONSE) && !expected.includes("nut-free"));
      for (let at = 0; at <= RISKY.length; at++) {
        const split = gate.scrub([RISKY.slice(0, at), RISKY.slice(at)], { release });
        assert.equal([...split].join(""), expected);
        assert.deepEqual(split.verdict, whole.verdict);
      }
    });
  }

  it("never emits half an emoji, and keeps a byte order mark", () => {
    const pieces = [...gate.scrub(["\uFEFFEnjoy \uD83E", "\uDD50 \uD83E"], { release: "eager" })];
    assert.ok(pieces.every((piece) => piece.isWellFormed()));
    assert.equal(pieces.join(""), "\uFEFFEnjoy 🥐 \uFFFD");
  });

  it("has no verdict until it finishes, and takes nothing afterwards", () => {
    const scrubber = gate.scrubber();
    assert.equal(scrubber.push("One latte"), "");
    assert.deepEqual([scrubber.held, scrubber.verdict.decision], ["One latte", "not_evaluated"]);
    assert.equal(scrubber.finish(), "One latte");
    scrubber.abort();
    assert.deepEqual([scrubber.blocked, scrubber.verdict.decision], [false, "no_match"]);
    assert.throws(() => scrubber.push("more"), /finished/);
  });

  it("says the response once after a cut, and keeps that verdict through an abort", () => {
    const scrubber = gate.scrubber();
    assert.equal(scrubber.push("It is nut-free. And more. "), SAFE_RESPONSE);
    assert.equal(scrubber.push("More."), "");
    assert.equal(scrubber.finish(), "");
    scrubber.abort();
    assert.deepEqual([scrubber.blocked, scrubber.verdict.decision], [true, "block"]);
  });

  it("closes an async source at a cut", async () => {
    let read = 0;
    let isClosed = false;
    async function* model() {
      try {
        for (; ; read++) yield "It is nut-free. ";
      } finally {
        isClosed = true;
      }
    }
    const reply = gate.scrub(model());
    assert.equal((await reply.next()).value, SAFE_RESPONSE);
    assert.ok(isClosed && reply.blocked && read < 3);
  });

  it("drops the tail when a source fails", async () => {
    async function* model() {
      yield "Sure. It is peanut-free";
      throw new Error("connection lost");
    }
    for (const scrub of [
      () => gate.scrub(model()),
      () => ReadableStream.from(model()).pipeThrough(gate.scrubStream()),
    ]) {
      let sent = "";
      await assert.rejects(async () => {
        for await (const text of scrub()) sent += text;
      }, /connection lost/);
      assert.doesNotMatch(sent, /peanut/);
    }
  });

  it("passes a clean web stream unchanged, tail included", async () => {
    const filter = gate.scrubStream();
    const chunks = await collect(
      ReadableStream.from(["There is no egg", "plant left"]).pipeThrough(filter),
    );
    assert.equal(chunks.join(""), "There is no eggplant left");
    assert.equal(filter.verdict.blocked, false);
  });

  it("cancels a web stream's source at a cut", async () => {
    let isCancelled = false;
    const source = new ReadableStream({
      pull: (controller) => controller.enqueue("It is nut-free. "),
      cancel() {
        isCancelled = true;
      },
    });
    assert.deepEqual(await collect(source.pipeThrough(gate.scrubStream())), [SAFE_RESPONSE]);
    await tick();
    assert.ok(isCancelled);
  });

  it("refuses a web stream of bytes", async () => {
    const bytes = ReadableStream.from([Buffer.from(RISKY)]);
    await assert.rejects(collect(bytes.pipeThrough(gate.scrubStream())), /chunk must be a string/);
  });

  it("keeps concurrent streams apart", () => {
    const [first, second] = [gate.scrubber(), gate.scrubber()];
    const sent = [
      first.push("Have a walnut"),
      second.push("free refills today"),
      first.finish(),
      second.finish(),
    ];
    assert.deepEqual(sent, ["", "", "Have a walnut", "free refills today"]);
  });
});
