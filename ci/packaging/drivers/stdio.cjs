const { json } = require("node:stream/consumers");
const api = require("paritygate");

Promise.all([import("./driver.js"), json(process.stdin)])
  .then(([{ runJob }, job]) => runJob(api, job))
  .then((answer) => process.stdout.write(JSON.stringify(answer)));
