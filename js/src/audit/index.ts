export { JsonLinesSink, type LineWriter } from "./json-lines.js";
export { OpenTelemetrySink, type Telemetry } from "./open-telemetry.js";
export { type PostgresClient, PostgresSink, type PostgresSinkOptions } from "./postgres.js";
export type { SinkOptions } from "./queue.js";
