// The gate as a `fetch`. The core decides, and this moves the bytes.

import { expectOptions } from "../ffi/arguments.js";
import type { Context } from "../gate/events.js";
import type { ConversationOptions } from "../gate/options.js";
import type { GateParts } from "../gate/parts.js";
import { Exchange, type Step } from "./exchange.js";

type Resource = string | URL | Request;

export type Fetch = (input: Resource, init?: RequestInit) => Promise<Response>;

export interface WireOptions extends Omit<ConversationOptions, "context"> {
  /** Copied into audit events and handoffs. A function is called for each request. */
  context?: Context | ((input: Resource, init?: RequestInit) => Context) | undefined;
  /**
   * The ends of paths on which a request that cannot be checked goes through, where it would be
   * refused. `*` stands for one segment.
   */
  uncheckedPaths?: readonly string[] | undefined;
}

const OPTIONS = ["locale", "release", "history", "note", "context", "uncheckedPaths"] as const;
const encoder = new TextEncoder();

/** @internal */
export function guardedFetch(gate: GateParts, inner: Fetch, options: WireOptions): Fetch {
  if (typeof inner !== "function") throw new TypeError("fetch must be a function");
  const { context, uncheckedPaths, ...rest } = expectOptions(options, OPTIONS);
  const settings = { ...rest, unchecked_paths: uncheckedPaths };
  // A client would report a bad option as a failure to connect, so it is found here.
  new Exchange(gate, "wire", { ...settings, method: "HEAD", target: "/" });

  return async (input, init) => {
    const request = typeof input === "object" && "url" in input ? input : undefined;
    const signal = init?.signal ?? request?.signal;
    signal?.throwIfAborted();
    // A page may fetch a relative address, of which only the path matters here.
    const { pathname, search } = new URL(request?.url ?? String(input), "http://localhost");
    const method = init?.method ?? request?.method ?? "GET";
    const fields = { ...settings, method, target: pathname + search };
    const given = typeof context === "function" ? context(input, init) : context;
    const exchange = new Exchange(gate, "wire", fields, given);
    try {
      const sent = await checkRequest(exchange, request, init);
      signal?.throwIfAborted();
      const { step } = exchange;
      if (step.next === "respond") return ownResponse(step);
      const upstream = await inner(input, sent);
      if (step.next === "forward" && upstream.ok) {
        return await checkResponse(exchange, upstream, step.is_streamed);
      }
      exchange.feed("abort");
      return upstream;
    } catch (error) {
      exchange.feed("abort");
      throw error;
    }
  };
}

/** Returns the `init` to send. */
async function checkRequest(exchange: Exchange, request?: Request, init?: RequestInit) {
  if (exchange.step.next !== "read_request") return init;
  const source = init?.body ?? request?.body;
  const isText = typeof source === "string";
  const bytes = isText
    ? encoder.encode(source)
    : new Uint8Array(await new Response(source).arrayBuffer());
  let step = exchange.feed("request", bytes);
  if (step.next === "review") step = await exchange.review(step);
  const rewritten = step.next === "forward" ? step.body : null;
  if (isText && rewritten === null) return init;
  return { ...init, body: rewritten ?? bytes, headers: fresh(init?.headers ?? request?.headers) };
}

async function checkResponse(exchange: Exchange, upstream: Response, isStreamed: boolean) {
  const reader = upstream.body?.getReader();
  let body: string | ReadableStream<Uint8Array> = "";
  if (isStreamed) {
    body = new ReadableStream<Uint8Array>(
      {
        async pull(controller) {
          const output = await nextOutput(exchange, reader);
          if (output) controller.enqueue(encoder.encode(output));
          if (exchange.isOver) controller.close();
        },
        cancel(reason) {
          exchange.feed("abort");
          return reader?.cancel(reason);
        },
      },
      { highWaterMark: 0 },
    );
  } else {
    body = await nextOutput(exchange, reader);
    if (exchange.step.next === "respond") return ownResponse(exchange.step);
  }
  const { status, statusText, url } = upstream;
  const response = new Response(body, { status, statusText, headers: fresh(upstream.headers) });
  return Object.defineProperty(response, "url", { value: url });
}

/** Reads on until there is something to send, or the exchange is over. */
async function nextOutput(exchange: Exchange, reader?: ReadableStreamDefaultReader<Uint8Array>) {
  try {
    let { step } = exchange;
    do {
      if (step.next === "review") {
        step = await exchange.review(step);
      } else {
        const bytes = (await reader?.read())?.value;
        step = exchange.feed(bytes ? "push" : "finish", bytes);
      }
    } while (!(step.output || exchange.isOver));
    return step.output;
  } catch (error) {
    exchange.feed("abort");
    throw error;
  } finally {
    // To cancel a body that has failed only repeats its error.
    if (exchange.isOver) reader?.cancel().catch(() => {});
  }
}

function ownResponse({ output, status, content_type }: Step & { next: "respond" }): Response {
  const headers = { "content-type": content_type, "x-should-retry": "false" };
  return new Response(output, { status, headers });
}

/** Without the headers that describe bytes which are no longer the ones sent. */
function fresh(given: HeadersInit | undefined): Headers {
  const headers = new Headers(given);
  for (const name of ["content-encoding", "content-length", "transfer-encoding"]) {
    headers.delete(name);
  }
  return headers;
}
