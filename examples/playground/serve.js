// Builds the playground into dist/playground and serves it. `npm run playground` runs this.

import { fileURLToPath } from "node:url";
import { context } from "esbuild";

const outdir = fileURLToPath(new URL("../../dist/playground", import.meta.url));
const page = await context({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: ["index.html", "main.ts", "style.css"],
  loader: { ".html": "copy", ".toml": "text" },
  bundle: true,
  outdir,
});
await page.rebuild();

// Without PORT, esbuild takes the first free one from 8000.
const address = { host: "127.0.0.1", ...(process.env.PORT && { port: Number(process.env.PORT) }) };
const { port } = await page.serve({ ...address, servedir: outdir });
console.log(`The playground is at http://${address.host}:${port}/ (Ctrl-C stops it)`);
