import { runJob } from "./driver.js";
import * as api from "./workerd.js";

export default {
  fetch: async (request) => Response.json(await runJob(api, await request.json())),
};
