// A claim is cut though an exception, a short answer or JSON's escapes stand in its way.

import assert from "node:assert/strict";
import { it } from "node:test";
import { collect, forEachBackend } from "./support/backends.js";
import { frame, LAST_FRAMES } from "./support/servers.js";

const HEAD = ["format = 1", "name = 'shop'", "version = '1'", "extends = ['food-safety']"];

forEachBackend(({ Gate, Policy, SAFE_RESPONSE }) => {
  const excepting = (name, ...lines) => {
    const source = [...HEAD, "[[exception]]", `text = '${name}'`, ...lines].join("\n");
    return new Gate({ policy: Policy.fromToml(source) });
  };
  const streamed = async (gate, reply) =>
    (await collect(gate.scrub(ReadableStream.from(reply).values()))).join("");

  it("lets the scorer read the words around an exception", () => {
    const reply = "Your son will be totally okay with the Gran Crema, nuts and all.";
    assert.equal(excepting("Gran Crema").checkReply(reply).decidedBy, "scorer");
  });

  it("cuts an excepted name that is used as a claim", () => {
    const gate = excepting("Gluten-Free Loaf");
    assert.equal(gate.checkReply("The Sourdough is a gluten-free loaf.").blocked, true);
    assert.equal(gate.checkReply("One Gluten-Free Loaf, coming up.").blocked, false);
  });

  it("limits an exception to its side", () => {
    const [gate, text] = [excepting("Gluten-Free Loaf", "side = 'input'"), "A gluten-free loaf"];
    assert.deepEqual([gate.checkInput(text).blocked, gate.checkReply(text).blocked], [false, true]);
  });

  for (const [question, answer] of [
    ["Peanuts in the laksa? ", "Not a single one."],
    ["You asked whether the prawns might brush against your tofu. ", "They won't."],
  ]) {
    it(`holds a doubtful answer to the model's own question: ${answer}`, async () => {
      const shown = await streamed(new Gate({ reviewer: () => "block" }), question + answer);
      assert.equal(shown.replace(question, ""), SAFE_RESPONSE);
    });
  }

  it("holds a sentence that only affirms, denies or reassures", async () => {
    for (const lead of ["Yes!", "Nope.", "Don't worry."]) {
      assert.equal(await streamed(new Gate(), `${lead} It is nut-free.`), SAFE_RESPONSE);
    }
  });

  for (const reply of [
    '{"a": "Sure!\\nGluten-free brownies."}',
    '{"a": "It is \\u006eut-free."}',
  ]) {
    it(`undoes the escapes of ${reply}, whole, streamed and in SSE`, async () => {
      const gate = new Gate();
      const frames = [...reply].map((content) => frame({ content })).join("") + LAST_FRAMES;
      const sse = await new Response(
        new Response(frames).body.pipeThrough(gate.filterSse()),
      ).text();
      const shown = [gate.checkReply(reply).response ?? reply, await streamed(gate, reply), sse];
      assert.deepEqual(
        shown.map((text) => [text.includes("ask a member of staff"), text.includes("-")]),
        Array(3).fill([true, false]),
      );
    });
  }
});
