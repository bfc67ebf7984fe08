import paritygate = require("paritygate");

new paritygate.Gate().checkInput("").blocked satisfies boolean;
// @ts-expect-error: only a string can be checked.
new paritygate.Gate().checkInput(1);
