// package.test.js runs this under Jest, whose jsdom environment hides Node's globals.

test.each(["paritygate", "paritygate/native"])("%s", (entryPoint) => {
  const { Gate, Policy, SAFE_RESPONSE } = require(entryPoint);
  const policy = Policy.fromBytes(Policy.foodSafety().toBytes());
  const gate = new Gate({ policy, hashKey: "key" });
  expect(gate.checkInput("I'm celiac 🥐").blocked).toBe(true);
  expect([...gate.scrub(["It is nut", "-free."])].join("")).toBe(SAFE_RESPONSE);
});
