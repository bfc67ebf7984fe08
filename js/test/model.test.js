import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { forEachBackend } from "./support/backends.js";

const DATA = readFileSync(new URL("../../models/food-safety.bin", import.meta.url));
const ID = `sha256:${createHash("sha256").update(DATA).digest("hex")}`;
const HEADER = 'format = 1\nname = "shop"\nversion = "1"\nextends = ["food-safety"]\n';
const DISCLOSURE = "Which of these won't wreck my insides? Mine are fragile since the operation";

forEachBackend(({ Gate, Model, ModelError, Policy }) => {
  const model = Model.fromBytes(DATA);
  const isModelError = (code) => (error) => error instanceof ModelError && error.code === code;

  it("runs a model in the scorer's place", () => {
    const gate = new Gate({ model });
    const { blocked, decidedBy } = gate.checkInput(DISCLOSURE);
    assert.deepEqual([blocked, decidedBy, gate.model.id], [true, "model", ID]);
    assert.deepEqual(gate.checkInput("A latte, please").checked, ["rules", "model"]);
  });

  it("refuses a bad file, and a model that is none", () => {
    assert.throws(() => Model.fromBytes(new Uint8Array()), isModelError("not_a_model"));
    assert.throws(() => Model.fromBytes(DATA.subarray(0, 5000)), isModelError("damaged_model"));
    assert.throws(() => Model.fromBytes("food-safety.bin"), TypeError);
    assert.throws(() => new Gate({ model: DATA }), TypeError);
  });

  it("starts no gate without the model that the policy names", () => {
    const policy = Policy.fromToml(`${HEADER}model = "${ID}"`);
    assert.equal(new Gate({ policy, model }).model, model);
    assert.throws(() => new Gate({ policy }), isModelError("model_missing"));
    const other = Policy.fromToml(`${HEADER}model = "sha256:${"0".repeat(64)}"`);
    assert.throws(() => new Gate({ policy: other, model }), isModelError("wrong_model"));
  });

  it("keeps a gate working after its model is disposed", () => {
    const gate = new Gate({ model });
    model.dispose();
    assert.equal(gate.checkInput(DISCLOSURE).decidedBy, "model");
  });
});
