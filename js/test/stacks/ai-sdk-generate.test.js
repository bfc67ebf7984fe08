import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Gate, Policy, SAFE_RESPONSE } from "paritygate";
import { gateMiddleware } from "paritygate/ai-sdk";
import { z } from "zod";
import { forEachMajor, text, toolCall } from "../support/ai-sdk.js";

const says = (...texts) => texts.map((text) => ({ type: "text", text }));

forEachMajor(({ ai, finish, scripted, stream, generate }, major) => {
  const schema = z.object({ say: z.string() });

  it("runs a clean tool call and returns a clean reply", async () => {
    const { result, orders } = await generate([
      {
        ...finish("tool-calls"),
        content: [toolCall({ item: "latte" }), { ...toolCall({}, "c2"), input: "" }],
      },
      { content: says("One latte.") },
    ]);
    assert.deepEqual(
      [result.text, result.finishReason, orders],
      ["One latte.", "stop", [{ item: "latte" }, {}]],
    );
  });

  it("never calls the model for a blocked input", async () => {
    const { result, prompts } = await generate([], { prompt: "I take insulin" });
    assert.deepEqual(
      [result.text, result.finishReason, prompts],
      [SAFE_RESPONSE, "content-filter", []],
    );
  });

  it("replaces a blocked reply whole, keeps its usage, and leaks it nowhere", async () => {
    const leak = "It is nut-free.";
    const step = {
      ...finish("tool-calls"),
      content: [
        { type: "reasoning", text: leak },
        ...says("Sure. It is nut", "-free."),
        toolCall({}),
      ],
      response: { id: "r1", body: { leak } },
      providerMetadata: { openai: { logprobs: [leak] } },
    };
    const { result, orders } = await generate([step], { include: { responseBody: true } });
    assert.deepEqual(
      [result.text, result.usage.outputTokens, result.response.id, orders],
      [SAFE_RESPONSE, 5, "r1", []],
    );
    assert.doesNotMatch(JSON.stringify([result.steps, result.response]), /nut-free/);
  });

  it("drops reasoning and the raw body beside a clean reply", async () => {
    const step = {
      content: [{ type: "reasoning", text: "It is nut-free." }, ...says("Hi.")],
      response: { body: "nut-free" },
    };
    const { result } = await generate([step], { include: { responseBody: true } });
    assert.equal(result.text, "Hi.");
    assert.doesNotMatch(JSON.stringify([result.steps, result.response]), /nut-free/);
  });

  it("ends the turn at a blocked tool call", async () => {
    const { result, orders, prompts } = await generate([
      { ...finish("tool-calls"), content: [toolCall({ note: "nut allergy" })] },
    ]);
    assert.deepEqual([result.text, orders, prompts.length], [SAFE_RESPONSE, [], 1]);
  });

  it("returns clean structured output, and throws for blocked output", async () => {
    const object = (step) =>
      ai.generateObject({ model: scripted([step]).settings.model, schema, prompt: "Hi" });
    assert.deepEqual((await object({ content: says('{"say":"One\\nlatte"}') })).object, {
      say: "One\nlatte",
    });
    for (const step of [
      { content: says('{"say":"Yes,\\nnut-free"}') },
      { content: says('{"say":"Hi"}'), structuredOutputText: '{"say":"It is nut-free"}' },
    ]) {
      await assert.rejects(object(step), {
        name: "AI_NoObjectGeneratedError",
        text: SAFE_RESPONSE,
      });
    }
  });

  it("redacts a card number that spans parts", async () => {
    const source = 'format = 1\nname = "shop"\nversion = "1"\nextends = ["food-safety", "privacy"]';
    const gateOptions = { gate: new Gate({ policy: Policy.fromToml(source) }) };
    const halves = ["I have 4111 1111 11", "11 1111 on file."];
    const { result } = await generate([{ content: says(...halves) }], { gateOptions });
    const parts = [...text("a", halves[0]), ...text("b", halves[1]), finish()];
    const { shown } = await stream([parts], { gateOptions });
    assert.deepEqual([result.text, shown], Array(2).fill("I have [card] on file."));
  });

  it("says that a model id cannot be wrapped", async () => {
    const call = { model: "provider/model", params: { prompt: [] } };
    await assert.rejects(gateMiddleware(new Gate()).wrapGenerate(call), /model object, not an id/);
  });

  describe(`the limits that docs/ai-sdk.md states for ${major}`, () => {
    it("does not see a model returned from prepareStep", async () => {
      const { bare } = scripted([{ content: says("It is nut-free.") }]);
      assert.equal(
        (await generate([], { prepareStep: () => ({ model: bare }) })).result.text,
        "It is nut-free.",
      );
    });

    it("does not see a tool's output", async () => {
      const tools = {
        order: ai.tool({ inputSchema: z.object({}), execute: async () => "nut-free" }),
      };
      const steps = [
        [toolCall({}), finish("tool-calls")],
        [...text("t", "Done."), finish()],
      ];
      assert.match((await stream(steps, { tools })).browser, /nut-free/);
    });
  });
});
