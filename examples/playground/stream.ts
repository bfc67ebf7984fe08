// The panel that streams one reply through all three release modes, side by side.

import type { Gate, Release } from "paritygate";
import { byId, element } from "./dom.js";

const MODES: readonly (readonly [Release, string])[] = [
  ["sentence", "Whole sentences. The default."],
  ["eager", "Holds a possible match."],
  ["reply", "Holds it all to the end."],
];
/** About the size of a model's tokens, so that chunks end inside words as theirs do. */
const CHUNK = /.{1,4}/gsu;
const MS_PER_CHUNK = 180;

const reply = byId<HTMLTextAreaElement>("reply");
const position = byId<HTMLInputElement>("position");
const play = byId("play");
let timer: number | undefined;

/** Pushes `chunks` through a new scrubber, and says what has become of their text. */
function scrub(
  gate: Gate,
  options: Parameters<Gate["scrubber"]>[0],
  chunks: string[],
  end: boolean,
) {
  const scrubber = gate.scrubber(options);
  let written = "";
  let output = "";
  for (const chunk of chunks) {
    if (scrubber.blocked) break;
    written += chunk;
    output += scrubber.push(chunk);
  }
  if (end) output += scrubber.finish();
  const { blocked, held, verdict } = scrubber;
  scrubber.abort();

  if (!blocked) {
    const state = end ? verdict.decision : `holding ${[...held].length}`;
    return { state, parts: { sent: output, held } };
  }
  const response = verdict.response ?? "";
  const sent = output.slice(0, output.length - response.length);
  return { state: "cut", parts: { sent, dropped: written.slice(sent.length), response } };
}

export function showStream(gate: Gate, locale: string | undefined): void {
  const chunks = reply.value.match(CHUNK) ?? [];
  // The step after the last chunk is the end of the stream.
  const wasAtEnd = position.value === position.max;
  position.max = String(chunks.length + 1);
  if (wasAtEnd) position.value = position.max;
  const count = position.valueAsNumber;
  const hasEnded = count > chunks.length;
  if (hasEnded) pause();

  byId("progress").textContent = hasEnded ? "finished" : `chunk ${count} of ${chunks.length}`;
  const lanes = MODES.map(([release, summary]) => {
    const { state, parts } = scrub(gate, { release, locale }, chunks.slice(0, count), hasEnded);
    const spans = Object.entries(parts).map(([kind, text]) => element("span", kind, text));
    return element(
      "div",
      `lane ${release}`,
      element("p", "note", element("code", "", release), summary),
      element("p", "text", ...spans),
      element("strong", state === "cut" ? "badge block" : "badge", state),
    );
  });
  byId("lanes").replaceChildren(...lanes);
}

function seek(count: number): void {
  position.valueAsNumber = count;
  position.dispatchEvent(new Event("input", { bubbles: true }));
}

function pause(): void {
  clearInterval(timer);
  timer = undefined;
  play.textContent = "Play";
}

function resume(): void {
  if (position.value === position.max) seek(0);
  timer = setInterval(() => seek(position.valueAsNumber + 1), MS_PER_CHUNK);
  play.textContent = "Pause";
}

/** Shows the reply as it ends, ready to be played from its start. */
export function offerReply(text: string): void {
  reply.value = text;
  position.max = "0";
  seek(0);
}

play.addEventListener("click", () => (timer === undefined ? resume() : pause()));
position.addEventListener("pointerdown", pause);
