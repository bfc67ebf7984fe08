import { join } from "node:path";

export default {
  turbopack: { root: join(import.meta.dirname, "..") },
  // tsc checks the types, with those of the worker.
  typescript: { ignoreBuildErrors: true },
};
