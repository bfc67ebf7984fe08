// For Lambda, Next.js and workerd.

import * as api from "paritygate";
import { runJob } from "./driver.js";

export const handler = (job) => runJob(api, job);

export const POST = async (request) => Response.json(await handler(await request.json()));

export default { fetch: POST };
