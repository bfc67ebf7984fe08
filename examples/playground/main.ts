// Joins the panels to one gate.

import { Gate, Model, ModelError } from "paritygate";
import { offerSamples, showCheck } from "./check.js";
import { byId } from "./dom.js";
import { compile, source } from "./editor.js";
import { type Preset, presets } from "./presets.js";
import { offerReply, showStream } from "./stream.js";
import { noteHandoff, offerTalk, showTalk } from "./talk.js";

const TYPING_PAUSE_MS = 300;

const chooser = byId<HTMLSelectElement>("preset");
const locale = byId<HTMLInputElement>("locale");
const modelFile = byId<HTMLInputElement>("model");
let gate = new Gate();
let model: Model | undefined;
let pendingCompile: number | undefined;

function show(): void {
  const tag = locale.value.trim() || undefined;
  showCheck(gate, tag);
  showStream(gate, tag);
  showTalk(gate, tag);
}

function applyPolicy(): void {
  const policy = compile() ?? gate.policy;
  reportModelError(() => {
    const next = new Gate({ policy, model, onHandoff: noteHandoff });
    gate.dispose();
    gate = next;
  });
  policy.dispose();
  show();
}

function reportModelError(action: () => void): void {
  const status = byId("model-status");
  try {
    action();
    status.textContent = "";
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    status.textContent = error.message;
  }
}

async function loadModel(): Promise<void> {
  const bytes = await modelFile.files?.[0]?.arrayBuffer();
  const previous = model;
  reportModelError(() => {
    model = bytes && Model.fromBytes(bytes);
  });
  if (model === previous) return;
  applyPolicy();
  previous?.dispose();
}

function loadPreset(): void {
  const preset = presets[chooser.value] as Preset;
  source.value = preset.source;
  applyPolicy();
  offerSamples(preset);
  offerReply(preset.reply);
  offerTalk(preset.talk);
}

byId("check").addEventListener("input", show);
byId("stream").addEventListener("input", show);
byId("talk").addEventListener("turns", show);
source.addEventListener("input", () => {
  clearTimeout(pendingCompile);
  pendingCompile = setTimeout(applyPolicy, TYPING_PAUSE_MS);
});
modelFile.addEventListener("change", loadModel);
chooser.addEventListener("change", loadPreset);
chooser.append(...Object.keys(presets).map((name) => new Option(name)));
loadPreset();
