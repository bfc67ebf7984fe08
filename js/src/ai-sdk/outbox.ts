import type { Part } from "./protocol.js";

const RESPONSE_ID = "paritygate";

/** Keeps a step's parts in order while text waits to be cleared and tool calls for the step's end. */
export class Outbox {
  readonly #waiting: Part[] = [];
  readonly #openBlocks = new Set<string>();
  #sentText = 0;

  add(part: Part): void {
    const last = this.#waiting.at(-1);
    // Joined deltas can be split where the scrubber says, which is never inside a character.
    if (part.type === "text-delta" && last?.type === "text-delta" && last.id === part.id) {
      this.#waiting[this.#waiting.length - 1] = {
        ...last,
        ...part,
        delta: `${last.delta}${part.delta}`,
      };
    } else {
      this.#waiting.push(part);
    }
  }

  /** Takes the parts that lie before the first uncleared text or local tool call. */
  take(clearedText: number): Part[] {
    const parts: Part[] = [];
    for (let part = this.#waiting[0]; part; part = this.#waiting[0]) {
      // A call that had been forwarded could not be withdrawn if the rest of the step were cut.
      if (part.type === "tool-call" && !part.providerExecuted) break;
      if (part.type === "text-delta" && part.delta) {
        const room = Math.max(0, clearedText - this.#sentText);
        if (room < part.delta.length) {
          if (room > 0) parts.push({ ...part, delta: part.delta.slice(0, room) });
          this.#waiting[0] = { ...part, delta: part.delta.slice(room) };
          this.#sentText += room;
          break;
        }
        this.#sentText += part.delta.length;
      }
      if (part.type === "text-start") this.#openBlocks.add(part.id ?? "");
      if (part.type === "text-end") this.#openBlocks.delete(part.id ?? "");
      parts.push(part);
      this.#waiting.shift();
    }
    return parts;
  }

  /** Takes everything, once the step has ended with nothing blocked. */
  takeAll(): Part[] {
    return this.#waiting.splice(0);
  }

  /** The parts that say `response`, if any, and close what is open. What was waiting is never sent. */
  close(response?: string): Part[] {
    const parts: Part[] = [];
    if (response !== undefined) {
      const id = [...this.#openBlocks].at(-1) ?? RESPONSE_ID;
      if (!this.#openBlocks.has(id)) parts.push({ type: "text-start", id });
      this.#openBlocks.add(id);
      parts.push({ type: "text-delta", id, delta: response });
    }
    for (const id of this.#openBlocks) parts.push({ type: "text-end", id });
    return parts;
  }
}
