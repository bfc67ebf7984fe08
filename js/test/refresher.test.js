// Signed policies, made here with Node's Ed25519, from a server that misbehaves.

import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { forEachBackend } from "./support/backends.js";

const [own, other] = [0, 1].map(() => generateKeyPairSync("ed25519"));
const raw = Buffer.from(own.publicKey.export({ format: "jwk" }).x, "base64url");
const PUBLIC = [`paritygate-public-key-1 ${raw.toString("base64")}\n`];

function signed(version, { key = own, examples = true } = {}) {
  const word = `word${"x".repeat(version)}`;
  const source = `format = 1\nname = "shop"\nversion = "${version}"\n[[rule]]\nid = "own"
side = "reply"\naction = "block"\ncategory = "own"\nphrase = "${word}"
${examples ? `must_match = ["${word}"]` : ""}`;
  const header = Buffer.alloc(12);
  header.writeUInt32LE(1);
  header.writeBigUInt64LE(BigInt(version), 4);
  const body = Buffer.concat([Buffer.from("PGSIGNED"), header, Buffer.from(source)]);
  return Buffer.concat([body, sign(null, body, key.privateKey)]);
}

async function serve(test) {
  const state = { answer: signed(2), statuses: [] };
  const server = createServer((request, response) => {
    const { answer } = state;
    if (answer === "stall") return;
    const etag = `"${answer.length}${answer.slice(-8).toString("hex")}"`;
    const status = answer === "fail" ? 500 : request.headers["if-none-match"] === etag ? 304 : 200;
    state.statuses.push(status);
    response.writeHead(status, { etag }).end(status === 200 ? answer : undefined);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.mock.method(console, "warn", () => {});
  test.after(() => server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}/policy` });
}

forEachBackend(({ Gate, Policy, PolicyRefresher }) => {
  const gateOf = (policy) => new Gate({ policy });

  it("loads a signed policy only under the right key", () => {
    assert.equal(Policy.fromSigned(signed(1), [Buffer.from(PUBLIC[0])]).version, "1");
    assert.throws(() => Policy.fromSigned(signed(1, { key: other }), PUBLIC), /bad_signature/);
    assert.equal(new Gate().policyStaleSeconds, null);
  });

  it("keeps the last good policy under load, and says that it is stale", async (test) => {
    const [server, events, verdicts] = [await serve(test), [], new Set()];
    const build = (policy) => new Gate({ policy, onEvent: (event) => events.push(event) });
    const refresher = await PolicyRefresher.start(server.url, PUBLIC, build, { timeout: 1000 });
    const load = setInterval(() => verdicts.add(refresher.current.checkReply("wordxx").blocked), 1);
    test.after(() => clearInterval(load));
    assert.equal(await refresher.refresh(), true);
    assert.deepEqual([server.statuses, refresher.current.policyStaleSeconds], [[200, 304], 0]);
    for (const [answer, cause] of [
      ["fail", /500/],
      ["stall", /no answer/],
      [signed(1), /older_policy/],
      [signed(3, { key: other }), /bad_signature/],
      [signed(3).subarray(0, -1), /bad_signature/],
      [signed(3, { examples: false }), /self_test_failed/],
      [Buffer.from("<html>"), /not_signed_policy/],
      [Buffer.alloc(4 << 20), /larger than/],
    ]) {
      server.answer = answer;
      assert.equal(await refresher.refresh(), false);
      assert.match(refresher.lastError.message, cause);
    }
    clearInterval(load);
    assert.deepEqual([...verdicts], [true]);
    assert.ok(refresher.current.policyStaleSeconds >= 1 && events.at(-1).policy_stale_seconds >= 1);

    const turn = refresher.current.scrubber();
    server.answer = signed(3);
    assert.equal(await refresher.refresh(), true);
    const { policy, policyStaleSeconds } = refresher.current;
    assert.deepEqual([policy.version, policyStaleSeconds], ["3", 0]);
    assert.doesNotMatch(turn.push("wordxx") + turn.finish(), /wordxx/);
    refresher.close();
  });

  it("keeps the cached policy over a restart, and refuses a rollback", async (test) => {
    const server = await serve(test);
    const cache = join(mkdtempSync(join(tmpdir(), "paritygate-")), "policy.cache");
    const start = () => PolicyRefresher.start(server.url, PUBLIC, gateOf, { cache });
    (await start()).close();
    for (server.answer of ["fail", signed(1)]) {
      const restarted = await start();
      restarted.close();
      assert.equal(restarted.current.policy.version, "2");
      assert.ok(restarted.current.policyStaleSeconds >= 1);
    }
    writeFileSync(cache, "damaged");
    server.answer = "fail";
    await assert.rejects(start(), /500/);
  });

  it("polls a file by itself", async () => {
    const file = join(mkdtempSync(join(tmpdir(), "paritygate-")), "policy.signed");
    writeFileSync(file, signed(1));
    const refresher = await PolicyRefresher.start(file, PUBLIC, gateOf, { interval: 10 });
    writeFileSync(file, signed(2));
    for (let tries = 0; tries < 1000 && refresher.current.policy.version !== "2"; tries++)
      await new Promise((resolve) => setTimeout(resolve, 10));
    refresher.close();
    assert.equal(refresher.current.policy.version, "2");
  });
});
