// The parity runner's driver for every JavaScript runtime. It imports nothing and uses only web
// standards, so it runs wherever the package does. docs/contributing.md describes jobs and answers.

const encoder = new TextEncoder();

/** Replays `job` through `api`, the exports of `paritygate` or `paritygate/native`. */
export async function runJob(api, job) {
  if (job.format !== 1) throw new Error("this driver reads jobs of format 1");
  const policies = job.policies.map((source) => loadPolicy(api, source));
  const loaded = job.model && api.Model.fromBytes(fromBase64(job.model));
  const results = [];
  for (const call of job.calls) {
    const { policy, mode, on_failure: onFailure, on_unchecked: onUnchecked } = call.gate;
    let gate;
    const openGate = (more) => {
      if (policies[policy] instanceof Error) throw policies[policy];
      const model = call.gate.model ? loaded : undefined;
      gate = new api.Gate({
        policy: policies[policy],
        model,
        mode,
        onFailure,
        onUnchecked,
        ...more,
      });
      return gate;
    };
    try {
      results.push(await CALLS[call.kind](call, openGate, api));
    } catch (error) {
      results.push(describeError(api, error));
    } finally {
      gate?.dispose();
    }
  }
  const hex = (byte) => byte.toString(16).padStart(2, "0");
  const safeResponse = Array.from(encoder.encode(api.SAFE_RESPONSE), hex).join("");
  return { backend: api.backend, safe_response: safeResponse, results };
}

function fromBase64(base64) {
  const binary = atob(base64);
  return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
}

function loadPolicy(api, { toml, base64 }) {
  try {
    if (toml !== undefined) return api.Policy.fromToml(toml);
    if (base64 === undefined) return api.Policy.foodSafety();
    return api.Policy.fromBytes(fromBase64(base64));
  } catch (error) {
    return error;
  }
}

function describeError(api, error) {
  if (error instanceof api.PolicyError) {
    const [{ code, line, column, message }] = error.diagnostics;
    return { error: code, line, column, message };
  }
  if (error instanceof api.OrderError) return { error: error.code, pointer: error.pointer };
  if (error instanceof api.SignatureError) return { error: error.code };
  return { crash: String(error) };
}

function fields({ decidedBy, ...verdict }) {
  return { ...verdict, decided_by: decidedBy };
}

const checkOf = (side) => (side === "input" ? "checkInput" : "checkReply");

/** The types that JavaScript has for the values that parity-corpus/boundary/README.md tags. */
const HOST_TYPES = {
  $number: Number,
  $date: (text) => new Date(text),
  $set: (items) => new Set(items),
  $map: (pairs) => new Map(pairs),
  $bytes: (text) => encoder.encode(text),
  $form(pairs) {
    const form = new FormData();
    for (const [name, value] of pairs) form.append(name, value);
    return form;
  },
};

const toHost = (tagged) =>
  JSON.parse(JSON.stringify(tagged), (_, value) => {
    const [tag] = Object.keys(value ?? {});
    return HOST_TYPES[tag] ? HOST_TYPES[tag](value[tag]) : value;
  });

const CALLS = {
  policy(_, openGate) {
    const gate = openGate();
    const bytes = Array.from(gate.policy.toBytes(), (byte) => String.fromCharCode(byte));
    return {
      policy: gate.policy.id,
      compiled: btoa(bytes.join("")),
      self_test: gate.selfTest().passed,
    };
  },

  check: ({ side, pieces, locale }, openGate) =>
    fields(openGate()[checkOf(side)](pieces.join(""), { locale })),

  redact: ({ text }, openGate) => ({ redacted: openGate().redact(text) }),

  stream({ chunks, release, locale, abort }, openGate) {
    const scrubber = openGate().scrubber({ release, locale });
    let cutAtChunk = null;
    const pieces = chunks.map((chunk, index) => {
      const piece = scrubber.push(chunk);
      if (scrubber.blocked) cutAtChunk ??= index;
      return piece;
    });
    if (abort) scrubber.abort();
    else pieces.push(scrubber.finish());
    return { ...fields(scrubber.verdict), pieces, cut: scrubber.blocked, cut_at_chunk: cutAtChunk };
  },

  conversation(call, openGate) {
    const { history, locale, reply, tool } = call;
    const handoffs = [];
    const gate = openGate({ onHandoff: (handoff) => handoffs.push({ ...handoff, context: null }) });
    try {
      const checked = gate.checkMessages(call.messages, { history, locale });
      const { verdict, healthRaised, release, messages, allergens, emergency, toolsRun } = checked;
      return {
        ...fields(verdict),
        ...{ health_raised: healthRaised, release, messages, allergens, emergency },
        tools_run: toolsRun,
        handoffs: [...handoffs],
        ...(typeof reply === "string" && {
          reply_response: checked.checkReply(reply).response,
          reply_sent: [...checked.scrub([...reply])].join(""),
        }),
        ...(tool && { tool_response: checked.checkToolCall(tool.name, tool.args).response }),
      };
    } catch (error) {
      if (error instanceof TypeError) return { error: "invalid_messages" };
      throw error;
    }
  },

  tool: ({ name, args, locale }, openGate) =>
    fields(openGate().checkToolCall(name, args, { locale })),

  values({ args, context }, openGate) {
    const events = [];
    const gate = openGate({ onEvent: (event) => events.push(event), hashKey: "key" });
    try {
      const { pointer } = gate.checkToolCall("order", toHost(args), { context: toHost(context) });
      return { pointer, events };
    } catch (error) {
      if (error instanceof TypeError) return { error: "invalid_type" };
      throw error;
    }
  },

  order({ order, catalog, parse }, _, api) {
    const priced = api.verifyOrder(
      ...[order, catalog].map((text) => (parse ? JSON.parse(text) : text)),
    );
    const items = priced.items.map(({ unitPriceCents, totalCents, ...item }) => ({
      ...item,
      unit_price_cents: unitPriceCents,
      total_cents: totalCents,
    }));
    return { total_cents: priced.totalCents, items };
  },

  sign: ({ secrets, body, id, timestamp, scope }, _, api) => ({
    headers: new api.Signer(secrets).sign(body, { id, timestamp, scope }),
  }),

  verify({ secrets, capacity, requests }, _, api) {
    const verifier = new api.Verifier(secrets, { capacity });
    const results = requests.map(({ body, headers, now, scope }) => {
      try {
        verifier.verify(body, headers, { now, scope });
        return "ok";
      } catch (error) {
        if (error instanceof api.SignatureError) return error.code;
        throw error;
      }
    });
    return { results };
  },

  audit({ side, text, context, hash_key: hashKey }, openGate) {
    const events = [];
    openGate({ onEvent: (event) => events.push(event), hashKey })[checkOf(side)](text, { context });
    return { events };
  },

  async review({ side, text, sample, opinion, failure }, openGate) {
    let asked = false;
    async function reviewer() {
      asked = true;
      if (failure === "error") throw new Error("the reviewer is down");
      return failure === "timeout" ? new Promise(() => {}) : opinion;
    }
    const reviewTimeout = failure === "timeout" ? 10 : 60_000;
    const gate = openGate({ reviewer, reviewSample: sample, reviewTimeout });
    return { ...fields(await gate[`${checkOf(side)}Async`](text)), asked };
  },

  async reviewed_stream({ text, release, sample, answer }, openGate) {
    let seen;
    function reviewer() {
      seen.before_review = seen.output;
      return answer;
    }
    const gate = openGate({ reviewer, reviewSample: sample, reviewTimeout: 60_000 });
    const runs = new Map();
    for (const size of [1, 4, text.length]) {
      seen = { output: "", before_review: null };
      const scrubber = gate.scrubber({ release });
      for (let at = 0; at < text.length; at += size) {
        seen.output += scrubber.push(text.slice(at, at + size));
      }
      const rest = await scrubber.finishAsync();
      seen.output += rest;
      runs.set(JSON.stringify(seen), seen);
    }
    return { runs: [...runs.values()] };
  },

  async sse({ upstream, chunk_bytes: size, release }, openGate) {
    const bytes = encoder.encode(upstream);
    let sent = 0;
    const source = new ReadableStream({
      pull(controller) {
        if (sent >= bytes.length) return controller.close();
        controller.enqueue(bytes.slice(sent, sent + size));
        sent += size;
      },
    });
    const filtered = source.pipeThrough(openGate().filterSse({ release }));
    return { output: await new Response(filtered).text() };
  },

  async wire({ target, request, upstream }, openGate) {
    const sent = [];
    const guarded = openGate().wrapFetch(async (_, { body }) => {
      sent.push(body);
      return new Response(upstream);
    });
    const response = await guarded(`http://127.0.0.1${target}`, { method: "POST", body: request });
    return { status: response.status, output: await response.text(), sent };
  },
};
