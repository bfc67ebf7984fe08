// Joins the three panels to one gate.

import { Gate } from "paritygate";
import { offerSamples, showCheck } from "./check.js";
import { byId } from "./dom.js";
import { compile, source } from "./editor.js";
import { type Preset, presets } from "./presets.js";
import { offerReply, showStream } from "./stream.js";

const TYPING_PAUSE_MS = 300;

const chooser = byId<HTMLSelectElement>("preset");
const locale = byId<HTMLInputElement>("locale");
let gate = new Gate();
let pendingCompile: number | undefined;

function show(): void {
  const tag = locale.value.trim() || undefined;
  showCheck(gate, tag);
  showStream(gate, tag);
}

function applyPolicy(): void {
  const policy = compile();
  if (!policy) return;
  gate.dispose();
  gate = new Gate({ policy });
  policy.dispose();
  show();
}

function loadPreset(): void {
  const preset = presets[chooser.value] as Preset;
  source.value = preset.source;
  applyPolicy();
  offerSamples(preset);
  offerReply(preset.reply);
}

byId("check").addEventListener("input", show);
byId("stream").addEventListener("input", show);
source.addEventListener("input", () => {
  clearTimeout(pendingCompile);
  pendingCompile = setTimeout(applyPolicy, TYPING_PAUSE_MS);
});
chooser.addEventListener("change", loadPreset);
chooser.append(...Object.keys(presets).map((name) => new Option(name)));
loadPreset();
