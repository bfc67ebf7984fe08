import assert from "node:assert/strict";
import { it } from "node:test";
import { inspect } from "node:util";
import { AIMessage, HumanMessage, mapChatMessagesToStoredMessages } from "@langchain/core/messages";
import { collect, forEachBackend } from "./support/backends.js";

const ALLERGY = "🥐 I have a sesame allergy";
const NOTE = /^\[A health matter/;
const user = (content) => ({ role: "user", content });

forEachBackend(({ EMERGENCY_RESPONSE, Gate, SAFE_RESPONSE }) => {
  const gate = new Gate();

  it("reads LangChain's messages, and gives them back in their class", () => {
    const history = [new AIMessage("Hello"), new HumanMessage({ content: ALLERGY, id: "m2" })];
    const { blocked, messages } = gate.checkMessages(history);
    const [kept, edited] = messages;
    assert.ok(blocked);
    assert.equal(kept, history[0]);
    assert.ok(edited instanceof HumanMessage);
    assert.equal(edited.id, "m2");
    assert.match(edited.content, NOTE);
    assert.doesNotMatch(JSON.stringify([edited, edited.lc_kwargs]), /allergy/);
    assert.equal(history[1].content, ALLERGY);
    for (const stored of [
      mapChatMessagesToStoredMessages(history),
      history.map((m) => m.toJSON()),
      structuredClone(history),
    ]) {
      const talk = gate.checkMessages(stored);
      assert.deepEqual(talk.allergens, ["sesame"]);
      assert.doesNotMatch(JSON.stringify(talk.messages), /allergy/);
    }
  });

  it("leaves every value that needs no change as the caller's own", () => {
    const file = { type: "file", mediaType: "image/png", data: Uint8Array.of(137, 80) };
    const content = [{ type: "text", text: "It is nut-free." }, file];
    const message = { role: "assistant", content, createdAt: new Date() };
    const [edited] = gate.checkMessages([message, user("A latte")]).messages;
    assert.match(edited.content[0].text, NOTE);
    assert.equal(edited.content[1], file);
    assert.equal(edited.createdAt, message.createdAt);
    assert.equal(gate.checkMessages([{ ...user(ALLERGY), count: 1n }]).messages[0].count, 1n);
  });

  it("reads a message whose content is a getter", () => {
    class Stored {
      role = "user";
      #content = ALLERGY;
      get content() {
        return this.#content;
      }
    }
    const { blocked, messages } = gate.checkMessages([new Stored()]);
    assert.ok(blocked && messages[0] instanceof Stored);
    assert.match(messages[0].content, NOTE);
  });

  it("refuses bytes or a function in place of words", () => {
    for (const words of [Buffer.from(ALLERGY.repeat(9999)), Uint8Array.of(137), () => ALLERGY]) {
      for (const content of [words, ["Look", words], [{ type: "text", text: words }]]) {
        assert.throws(() => gate.checkMessages([user(content)]), /TypeError: messages\[0\] has/);
      }
    }
  });

  it("reads the bytes of a plain-text file", () => {
    const file = { type: "file", mediaType: "text/plain", data: Buffer.from(ALLERGY) };
    assert.deepEqual(gate.checkMessages([user([file])]).allergens, ["sesame"]);
  });

  it("checks the reply in the light of the question", async () => {
    const talk = gate.checkMessages([user("Is there egg in the scone?")]);
    assert.ok(talk.checkReply("No, there isn't.").blocked);
    assert.ok((await talk.checkReplyAsync("No, there isn't.")).blocked);
    assert.deepEqual(await collect(talk.scrub(["No, there", " isn't."])), [SAFE_RESPONSE]);
    assert.ok(!gate.checkReply("No, there isn't.").blocked);
    assert.doesNotMatch(inspect(talk), /egg/);
  });

  it("tells staff of a conversation, a lone text and a tool call, once each", () => {
    const told = [];
    const staffed = new Gate({ onHandoff: (handoff) => told.push(handoff) });
    staffed.checkMessages([user(ALLERGY)], { context: { table: 4 } });
    staffed
      .checkMessages([user(ALLERGY), user("A latte")])
      .checkToolCall("order", { note: ALLERGY });
    staffed.checkInput("🥐🥐 A latte. I'm allergic to fish");
    staffed.checkReply("It is nut-free.");
    staffed.checkToolCall("order", { note: "egg allergy" });
    assert.deepEqual(
      told.map(({ allergens }) => allergens),
      [["sesame"], ["fish"], ["egg"]],
    );
    assert.deepEqual([told[0].text, told[0].context], [ALLERGY, { table: 4 }]);
  });

  it("does not wait for staff, and counts a handoff that fails", async () => {
    let fail;
    const staffed = new Gate({ onHandoff: () => new Promise((_, reject) => (fail = reject)) });
    const talk = await staffed.checkMessagesAsync([user("My throat is closing up")]);
    assert.equal(talk.response, EMERGENCY_RESPONSE);
    fail(new Error("the pager is down"));
    await staffed.flushHandoffs();
    assert.equal(staffed.handoffsLost, 1);
  });
});
