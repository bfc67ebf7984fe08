import { SignJWT } from "jose";

/**
 * Stands in for your identity provider.
 * @param {string} customer
 * @param {string | undefined} secret
 */
export function issueToken(customer, secret, lifetime = "8h") {
  return new SignJWT()
    .setProtectedHeader({ alg: "HS256" })
    .setSubject(customer)
    .setAudience("cafe")
    .setExpirationTime(lifetime)
    .sign(new TextEncoder().encode(secret));
}
