// Signs and verifies Fetch requests, binding method, raw path and query as the ASGI middleware does.

import { expectOptions, expectPositive } from "../ffi/arguments.js";
import { SignatureError } from "../ffi/errors.js";
import { readAtMost } from "../io/body.js";
import type { Scope, Signer, SignOptions, Verifier, VerifyOptions } from "./signing.js";

export interface VerifyRequestOptions extends Pick<VerifyOptions, "now"> {
  /** A longer body is refused with the code `body_too_large`. By default, 1 MiB. */
  maxBodyBytes?: number | undefined;
}

const MAX_BODY_BYTES = 1024 * 1024;

function routeOf({ method, url }: Request): Scope {
  const { pathname, search } = new URL(url);
  return { method, path: pathname, query: search.slice(1) };
}

/** Consumes `request`, and returns a copy with the signature headers. */
export async function signRequest(
  signer: Pick<Signer, "sign">,
  request: Request,
  options: Omit<SignOptions, "scope"> = {},
): Promise<Request> {
  expectOptions(options, ["id", "timestamp"]);
  const body = request.body && (await request.arrayBuffer());
  const headers = new Headers(request.headers);
  const signed = signer.sign(body ?? "", { ...options, scope: routeOf(request) });
  for (const [name, value] of Object.entries(signed)) headers.set(name, value);
  return new Request(request, { headers, body });
}

/** Consumes `request`, and returns a copy with the verified body, or throws a `SignatureError`. */
export async function verifyRequest(
  verifier: Pick<Verifier, "verifyAsync">,
  request: Request,
  options: VerifyRequestOptions = {},
): Promise<Request> {
  const { now, maxBodyBytes = MAX_BODY_BYTES } = expectOptions(options, ["now", "maxBodyBytes"]);
  if (request.bodyUsed)
    throw new TypeError("the request's body has been read; verify the request first");
  const body = await readAtMost(request.body, expectPositive("maxBodyBytes", maxBodyBytes));
  if (!body) throw new SignatureError(`the body is over ${maxBodyBytes} bytes`, "body_too_large");
  await verifier.verifyAsync(body, request.headers, { now, scope: routeOf(request) });
  // Built from its parts, because a framework's subclass of Request may not copy.
  const { url, method, headers, signal } = request;
  return new Request(url, { method, headers, signal, body: request.body && body });
}
