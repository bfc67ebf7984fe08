// An import and a first check in a new process. With no arguments it is a bare start.

const [entryPoint, source] = process.argv.slice(2);

if (entryPoint) {
  const { Gate, Policy } = await import(entryPoint);
  const policy = source ? Policy.fromToml(source) : undefined;
  new Gate({ policy }).checkInput("Is there milk in the scone?");
}
