import { SignJWT } from "jose";

/**
 * Stands in for your identity provider.
 * @param {string} customer
 * @param {string | undefined} secret
 */
export function issueToken(customer, secret, lifetime = "8h", audience = "cafe") {
  return new SignJWT()
    .setProtectedHeader({ alg: "HS256" })
    .setSubject(customer)
    .setAudience(audience)
    .setExpirationTime(lifetime)
    .sign(new TextEncoder().encode(secret));
}

/**
 * The address of the staff screen. A browser sends no fragment to a server, so no log has the token.
 * @param {string} url
 * @param {string} secret
 */
export async function staffLink(url, secret) {
  return `${url}/staff#${await issueToken("counter", secret, "8h", "staff")}`;
}
