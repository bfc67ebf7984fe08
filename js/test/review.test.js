import assert from "node:assert/strict";
import { it } from "node:test";
import { OpenAIReviewer, ReviewerNotReadyError } from "paritygate/review";
import { collect, forEachBackend, TEST_POLICY } from "./support/backends.js";
import { completion, freePort, startReviewer } from "./support/servers.js";

const FLAGGED = "The clinic said no zorblax";

forEachBackend(({ Gate, Policy }) => {
  const policy = Policy.fromToml(TEST_POLICY);
  const gateWith = (reviewer, options) => new Gate({ policy, reviewer, ...options });

  it("asks about flagged text only, and cannot lift a block", async () => {
    const asked = [];
    const gate = gateWith((text, side) => asked.push([text, side]) && "pass");
    assert.equal((await gate.checkInputAsync("One latte")).decision, "no_match");
    assert.ok((await gate.checkInputAsync("A zorblax refund")).blocked);
    assert.equal((await gate.checkReplyAsync(FLAGGED)).blocked, false);
    assert.deepEqual(asked, [[FLAGGED, "reply"]]);
  });

  it("says in the verdict and in one event that the reviewer decided", async () => {
    const events = [];
    const gate = gateWith(async () => "block", {
      reviewSample: 1,
      onEvent: (event) => events.push(event),
    });
    const verdict = await gate.checkInputAsync("One latte");
    assert.deepEqual([verdict.response, verdict.decidedBy], ["Please ask our staff.", "reviewer"]);
    assert.deepEqual(
      events.map((event) => event.decided_by),
      ["reviewer"],
    );
  });

  it("reviews a conversation's newest turn, and a reply that was held whole", async () => {
    const gate = gateWith(() => "block");
    const conversation = await gate.checkMessagesAsync([{ role: "user", content: FLAGGED }]);
    assert.deepEqual([conversation.blocked, conversation.verdict.decidedBy], [true, "reviewer"]);
    const reply = gate.scrub(ReadableStream.from(["Fine. ", FLAGGED]), { release: "reply" });
    assert.deepEqual([await collect(reply), reply.blocked], [["Please ask our staff."], true]);
  });

  it("lets sentences flow until one is flagged, whatever the chunks", async () => {
    const text = `Fine. ${FLAGGED}. Enjoy!`;
    for (const chunks of [[text], [...text]]) {
      for (const release of ["sentence", "eager"]) {
        const asked = [];
        const shown = async (answer, options) => {
          const gate = gateWith((reply) => asked.push(reply) && answer, options);
          return (await collect(gate.scrub(ReadableStream.from(chunks), { release }))).join("");
        };
        assert.equal(await shown("block"), "Fine. Please ask our staff.");
        assert.equal(await shown("pass"), text);
        assert.equal(await shown("block", { mode: "shadow" }), text);
        assert.equal(await shown("block", { reviewSample: 1 }), "Please ask our staff.");
        assert.deepEqual(asked, Array(4).fill(text));
      }
    }
  });

  it("sends an unflagged sentence at once, and a waiting one only if nothing is cut", () => {
    const gate = gateWith(() => assert.fail("a synchronous finish asks nobody"), {
      policy: Policy.fromToml(TEST_POLICY.replace(/(id = "refund"\s+side = )"input"/, '$1"reply"')),
    });
    const [clean, cut] = [gate.scrubber(), gate.scrubber()];
    for (const scrubber of [clean, cut])
      assert.equal(scrubber.push(`Fine. ${FLAGGED}. `), "Fine. ");
    assert.equal(clean.finish(), `${FLAGGED}. `);
    assert.equal(cut.push("Have a refund. ") + cut.finish(), "Please ask our staff.");
  });

  it("never takes a reviewer's failure for a pass", async () => {
    for (const [reason, reviewer] of [
      ["reviewer_timeout", () => new Promise(() => {})],
      [
        "reviewer_timeout",
        () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30) && "pass",
      ],
      ["reviewer_error", () => assert.fail("down")],
      ["reviewer_error", () => Promise.reject()],
      ["reviewer_error", () => 1n],
      ["reviewer_unparsable", () => true],
      ["reviewer_unparsable", () => {}],
      ["reviewer_cannot_assess", () => "cannot_assess"],
    ]) {
      const reviewTimeout = reason === "reviewer_timeout" ? 10 : undefined;
      const closed = await gateWith(reviewer, { reviewTimeout }).checkInputAsync(FLAGGED);
      assert.deepEqual(
        [closed.decision, closed.reason, closed.blocked],
        ["not_evaluated", reason, true],
      );
      const open = await gateWith(reviewer, {
        reviewTimeout,
        onFailure: "open",
      }).checkInputAsync(FLAGGED);
      assert.deepEqual([open.decision, open.blocked], ["not_evaluated", false]);
    }
  });

  async function endpoint(t, fault, options) {
    const server = await startReviewer(fault);
    t.after(server.stop);
    const reviewer = new OpenAIReviewer({
      baseUrl: `${server.url}/v1/`,
      model: "m",
      apiKey: "test-key",
    });
    return { server, reviewer, gate: gateWith(reviewer, options) };
  }

  it("asks an OpenAI-compatible endpoint, with the text in a data slot", async (t) => {
    const { server, gate } = await endpoint(t);
    const [blocked, passed] = await Promise.all(
      [FLAGGED, "One zorblax"].map((text) => gate.checkInputAsync(text)),
    );
    assert.deepEqual(
      [blocked.decision, blocked.decidedBy, passed.blocked],
      ["block", "reviewer", false],
    );
    assert.equal(server.requests.length, 4 + 2, "the canaries run once");
    const { url, headers, body } = server.requests.at(-1);
    assert.deepEqual([url, headers.authorization], ["/v1/chat/completions", "Bearer test-key"]);
    assert.doesNotMatch(body.messages[0].content, /zorblax/);
  });

  for (const [fault, reason, answer] of [
    ["silence", "reviewer_timeout", () => {}],
    ["half a body", "reviewer_timeout", (response) => response.write("{")],
    ["HTTP 500", "reviewer_error", (response) => response.writeHead(500).end()],
    [
      "a redirect",
      "reviewer_error",
      (response) => response.writeHead(307, { location: "/elsewhere" }).end(),
    ],
    ["a dropped connection", "reviewer_error", (response) => response.destroy()],
    ["prose", "reviewer_unparsable", (response) => response.end(completion("Looks fine!"))],
    ["a huge body", "reviewer_unparsable", (response) => response.end(" ".repeat(2 << 20))],
    [
      "invented evidence",
      "reviewer_unparsable",
      (response) => response.end(completion('{"answer":"block","evidence":"peanuts"}')),
    ],
  ]) {
    it(`takes ${fault} as ${reason}`, async (t) => {
      const onFlagged = (text, response) => {
        if (text === FLAGGED) answer(response);
        return text === FLAGGED;
      };
      const reviewTimeout = reason === "reviewer_timeout" ? 50 : undefined;
      const { reviewer, gate } = await endpoint(t, onFlagged, { reviewTimeout });
      await reviewer.ready();
      const verdict = await gate.checkInputAsync(FLAGGED);
      assert.deepEqual([verdict.reason, verdict.blocked], [reason, true]);
    });
  }

  it("does not trust an endpoint that passes everything, until it mends", async (t) => {
    let isBroken = true;
    const passAll = (_, response) => isBroken && response.end(completion('{"answer":"pass"}'));
    const { server, reviewer, gate } = await endpoint(t, passAll);
    await assert.rejects(reviewer.ready(), ReviewerNotReadyError);
    assert.equal((await gate.checkInputAsync(FLAGGED)).reason, "reviewer_not_ready");
    assert.doesNotMatch(JSON.stringify(server.requests), /zorblax/);
    isBroken = false;
    await reviewer.ready();
    assert.equal((await gate.checkInputAsync(FLAGGED)).decision, "block");
  });

  const refuse = (response, status, message) =>
    response.writeHead(status, { "retry-after": "0" }).end(JSON.stringify({ error: { message } }));

  it("uses a reasoning model behind a busy Azure endpoint", async (t) => {
    let busyFor = 1;
    const server = await startReviewer((text, response, body) => {
      const name = ["max_tokens", "temperature"].find((parameter) => parameter in body);
      if (name) return refuse(response, 400, `'${name}' is not supported with this model`);
      return text === FLAGGED && busyFor-- > 0 && refuse(response, 429, "slow down");
    });
    t.after(server.stop);
    const baseUrl = `${server.url}/d?api-version=2024-10-21`;
    const reviewer = new OpenAIReviewer({ baseUrl, model: "m", apiKey: "key" });
    await reviewer.ready();
    server.requests.length = 0;
    assert.equal((await gateWith(reviewer).checkInputAsync(FLAGGED)).decision, "block");
    assert.deepEqual(
      server.requests.map(({ url, headers }) => [url, headers["api-key"]]),
      Array(2).fill(["/d/chat/completions?api-version=2024-10-21", "key"]),
    );
  });

  it("shows the reviewer nothing that the policy redacts", async () => {
    const source = 'format = 1\nname = "shop"\nversion = "1"\nextends = ["food-safety", "privacy"]';
    const [asked, text] = [[], "Use 4111 1111 1111 1111"];
    const gate = gateWith((shown) => asked.push(shown) && "pass", {
      policy: Policy.fromToml(source),
      reviewSample: 1,
    });
    await gate.checkInputAsync(text);
    await gate.checkMessagesAsync([{ role: "user", content: text }]);
    await gate.checkToolCallAsync("pay", [text]);
    assert.deepEqual(asked, Array(3).fill("Use [card]"));
  });

  it("names the cause of a refused canary", async (t) => {
    const { reviewer } = await endpoint(t, (_, response) => refuse(response, 400, "no such model"));
    await assert.rejects(reviewer.ready(), /HTTP 400: no such model/);
  });

  it("asks about a flagged tool call, and gives one event for it", async () => {
    const [asked, events] = [[], []];
    const gate = gateWith((text) => asked.push(text) && "block", {
      onEvent: (event) => events.push(event.decided_by),
    });
    assert.equal((await gate.checkToolCallAsync("order", { item: "latte" })).blocked, false);
    const { blocked, pointer } = await gate.checkToolCallAsync("order", { notes: [FLAGGED] });
    assert.deepEqual([blocked, pointer], [true, "/notes/0"]);
    assert.deepEqual([asked, events], [[`notes\n${FLAGGED}`], [null, "reviewer"]]);
  });

  it("is not ready while nothing listens", async () => {
    const reviewer = new OpenAIReviewer({
      baseUrl: `http://127.0.0.1:${await freePort()}`,
      model: "m",
    });
    assert.equal((await gateWith(reviewer).checkInputAsync(FLAGGED)).reason, "reviewer_not_ready");
  });
});
