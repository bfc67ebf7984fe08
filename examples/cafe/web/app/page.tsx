import { issueToken } from "../token.js";
import { Cafe } from "./cafe.tsx";

export const dynamic = "force-dynamic";

/** Each visit is signed in as a new guest. */
export default async function Page() {
  const customer = `guest-${crypto.randomUUID().slice(0, 8)}`;
  return <Cafe customer={customer} token={await issueToken(customer, process.env.JWT_SECRET)} />;
}
