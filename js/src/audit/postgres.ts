import { expectOptions, wrongType } from "../ffi/arguments.js";
import type { AuditEvent } from "../gate/events.js";
import { QueuedSink, SINK_OPTIONS, type SinkOptions } from "./queue.js";

/** A `Pool` of the `pg` package, or anything with the same `query`. */
export interface PostgresClient {
  query(statement: string, values: string[]): PromiseLike<unknown>;
}

export interface PostgresSinkOptions extends SinkOptions {
  /** `table` or `schema.table`. By default, `paritygate_audit`, as in sql/audit.sql. */
  table?: string | undefined;
}

const quote = (identifier: string) => `"${identifier.replaceAll('"', '""')}"`;

/** Postgres cannot store a NUL in text, and one would cost the whole batch. */
function storable(event: AuditEvent): AuditEvent {
  const pairs = Object.entries(event.context).map((pair) =>
    pair.map((text) => text.replaceAll("\0", "\uFFFD")),
  );
  return { ...event, context: Object.fromEntries(pairs) };
}

/** Inserts events in batches, into the table of sql/audit.sql. */
export class PostgresSink extends QueuedSink {
  readonly #client: PostgresClient;
  readonly #insert: string;

  constructor(client: PostgresClient, options: PostgresSinkOptions = {}) {
    super(expectOptions(options, [...SINK_OPTIONS, "table"]));
    if (typeof client?.query !== "function")
      throw wrongType("client", "a Pool of the pg package", client);
    const table = (options.table ?? "paritygate_audit").split(".").map(quote).join(".");
    this.#client = client;
    this.#insert = `insert into ${table} select * from jsonb_populate_recordset(null::${table}, $1::jsonb)`;
  }

  protected write(batch: readonly AuditEvent[]): unknown {
    return this.#client.query(this.#insert, [JSON.stringify(batch.map(storable))]);
  }
}
