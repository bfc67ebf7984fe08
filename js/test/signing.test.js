import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { it } from "node:test";
import { Redis } from "ioredis";
import { signRequest, verifyRequest } from "paritygate/fetch";
import { RedisReplayStore } from "paritygate/redis";
import { createClient, createCluster } from "redis";
import { Webhook } from "standardwebhooks";
import { forEachBackend } from "./support/backends.js";
import { startHttp, startRedis } from "./support/servers.js";

const newSecret = () => `whsec_${randomBytes(32).toString("base64")}`;
const BODY = '{"item":"café","size":1e-7}';

forEachBackend(({ Signer, Verifier, SignatureError }) => {
  const secret = newSecret();
  const signer = new Signer([secret]);
  const refused = (code) => (error) => error instanceof SignatureError && error.code === code;

  it("interoperates both ways with the standardwebhooks package", () => {
    const official = new Webhook(secret);
    assert.equal(official.verify(BODY, signer.sign(BODY)).item, "café");
    const timestamp = Math.floor(Date.now() / 1000);
    const headers = {
      "Webhook-Id": "msg_1",
      "Webhook-Timestamp": String(timestamp),
      "Webhook-Signature": official.sign("msg_1", new Date(timestamp * 1000), BODY),
    };
    assert.deepEqual(new Verifier([secret]).verify(Buffer.from(BODY), headers), {
      id: "msg_1",
      timestamp,
    });
  });

  it("refuses an altered, stale, early, unsigned or repeated call", () => {
    const verifier = new Verifier([newSecret(), secret]);
    const headers = signer.sign(BODY, { timestamp: 1000 });
    assert.throws(
      () => verifier.verify(`${BODY} `, headers, { now: 1000 }),
      refused("bad_signature"),
    );
    assert.throws(
      () => verifier.verify(BODY, headers, { now: 1000, scope: "a" }),
      refused("bad_signature"),
    );
    assert.throws(
      () => verifier.verify(BODY, headers, { now: 1061 }),
      refused("timestamp_too_old"),
    );
    assert.throws(() => verifier.verify(BODY, headers, { now: 939 }), refused("timestamp_too_new"));
    assert.throws(() => verifier.verify(BODY, {}), refused("missing_header"));
    verifier.verify(BODY, new Headers(headers), { now: 1060 });
    assert.throws(() => verifier.verify(BODY, headers, { now: 1060 }), refused("replayed"));
  });

  it("fails closed when its memory is full", () => {
    const verifier = new Verifier([secret], { capacity: 1 });
    verifier.verify(BODY, signer.sign(BODY));
    assert.throws(() => verifier.verify(BODY, signer.sign(BODY)), refused("replay_store_full"));
  });

  it("refuses a bad secret at once, and a body that has been parsed", () => {
    assert.throws(() => new Signer(["hunter2"]), refused("invalid_secret"));
    assert.throws(() => new Verifier([]), refused("invalid_secret"));
    assert.throws(() => new Verifier(secret), /secrets must be an array/);
    assert.throws(() => signer.sign(JSON.parse(BODY)), /body must be a string or bytes/);
  });

  it("binds a Fetch request to its method, path and query", async () => {
    const verifier = new Verifier([secret]);
    const url = "http://127.0.0.1/a%2Fb?x=1";
    const signed = await signRequest(signer, new Request(url, { method: "POST", body: BODY }));
    const { headers } = signed;
    for (const [method, other] of [
      ["PUT", url],
      ["POST", "http://127.0.0.1/a/b?x=1"],
      ["POST", `${url}0`],
    ]) {
      const moved = new Request(other, { method, headers, body: BODY });
      await assert.rejects(verifyRequest(verifier, moved), refused("bad_signature"));
    }
    assert.equal(await (await verifyRequest(verifier, signed)).text(), BODY);
    assert.equal(
      (await verifyRequest(verifier, await signRequest(signer, new Request(url)))).method,
      "GET",
    );
  });

  it("verifies a signed Fetch request in a plain Node server", async (t) => {
    const verifier = new Verifier([secret]);
    const server = await startHttp(async (request, response) => {
      const [path, query] = request.url.split("?");
      const body = Buffer.concat(await request.toArray());
      response.end(
        verifier.verify(body, request.headers, { scope: { method: request.method, path, query } })
          .id,
      );
    });
    t.after(server.stop);
    const request = new Request(`${server.url}/café?q=a b`, { method: "POST", body: BODY });
    assert.equal(
      await (await fetch(await signRequest(signer, request, { id: "msg_7" }))).text(),
      "msg_7",
    );
  });

  it("stops reading an endless body", async () => {
    const body = new ReadableStream({
      pull: (controller) => controller.enqueue(new Uint8Array(65_536)),
    });
    const request = new Request("http://127.0.0.1/", { method: "POST", body, duplex: "half" });
    await assert.rejects(verifyRequest(new Verifier([secret]), request), refused("body_too_large"));
  });

  it("takes an ioredis client, and refuses at once one that it cannot use", async (t) => {
    const redis = await startRedis();
    const client = new Redis(redis.url);
    t.after(() => client.quit().then(redis.stop));
    const verifier = new Verifier([secret], { replayStore: new RedisReplayStore(client) });
    const headers = signer.sign(BODY);
    await verifier.verifyAsync(BODY, headers);
    await assert.rejects(verifier.verifyAsync(BODY, headers), refused("replayed"));
    assert.throws(() => new RedisReplayStore(createCluster({ rootNodes: [] })), TypeError);
  });

  it("shares its memory through Redis, and refuses calls while Redis is down", async (t) => {
    const redis = await startRedis();
    t.after(redis.stop);
    const client = await createClient({ url: redis.url })
      .on("error", () => {})
      .connect();
    t.after(() => client.destroy());
    const verifiers = [1, 2, 3].map(
      () => new Verifier([secret], { replayStore: new RedisReplayStore(client) }),
    );
    const headers = signer.sign(BODY);

    await assert.rejects(verifiers[0].verifyAsync("forged", headers), refused("bad_signature"));
    assert.deepEqual(await client.keys("*"), []);
    const results = await Promise.allSettled(
      verifiers.map((verifier) => verifier.verifyAsync(BODY, headers)),
    );
    assert.deepEqual(
      results.map(({ reason }) => reason?.code),
      [undefined, "replayed", "replayed"],
    );
    assert.ok((await client.ttl((await client.keys("*"))[0])) > 30);
    assert.throws(() => verifiers[0].verify(BODY, headers), /verifyAsync/);

    await redis.stop();
    await assert.rejects(
      verifiers[0].verifyAsync(BODY, signer.sign(BODY)),
      refused("replay_store_unavailable"),
    );
  });
});
