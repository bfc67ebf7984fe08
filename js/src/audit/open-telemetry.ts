import { wrongType } from "../ffi/arguments.js";
import { callCore } from "../ffi/core.js";
import type { AuditEvent } from "../gate/events.js";

type Attributes = Record<string, string | number | boolean | string[]>;

interface Counter {
  add(amount: number, attributes: Attributes): void;
}

/** A tracer and a meter from `@opentelemetry/api`. */
export interface Telemetry {
  tracer: {
    startSpan(
      name: string,
      options: { attributes: Attributes; startTime: number },
    ): { end(time: number): void };
  };
  meter: { createCounter(name: string): Counter };
}

interface Description {
  span: string;
  attributes: Attributes;
  counter: string;
  counter_attributes: Attributes;
}

/**
 * Records a span and a count for each decision. It has no queue of its own: the span must start in
 * the caller's context, and the OpenTelemetry SDK batches what it exports.
 */
export class OpenTelemetrySink {
  readonly #telemetry: Telemetry;
  #counter: Counter | undefined;

  constructor(telemetry: Telemetry) {
    if (!telemetry?.tracer || !telemetry.meter)
      throw wrongType("telemetry", "{ tracer, meter }", telemetry);
    this.#telemetry = telemetry;
  }

  record(event: AuditEvent): void {
    const { span, attributes, counter, counter_attributes } = callCore<Description>("audit.otel", {
      event,
    });
    const { tracer, meter } = this.#telemetry;
    const endTime = Date.parse(event.time);
    tracer
      .startSpan(span, { attributes, startTime: endTime - event.latency_us / 1000 })
      .end(endTime);
    this.#counter ??= meter.createCounter(counter);
    this.#counter.add(1, counter_attributes);
  }
}
