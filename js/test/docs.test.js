import { after } from "node:test";
import { testExamples } from "./support/docs.js";
import { startPostgres, startRedis, startReviewer } from "./support/servers.js";

const [postgres, redis, reviewer] = await Promise.all([
  startPostgres(),
  startRedis(),
  startReviewer(),
]);
after(() => Promise.all([postgres.stop(), redis.stop(), reviewer.stop()]));

testExamples("../README.md", process.env);
testExamples("javascript.md", {
  DATABASE_URL: postgres.url,
  REDIS_URL: redis.url,
  REVIEWER_URL: reviewer.url,
  SIGNING_SECRET: `whsec_${Buffer.alloc(32, 1).toString("base64")}`,
});
