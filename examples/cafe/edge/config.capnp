# stack.js gives the three addresses on the command line.
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "edge", worker = .edge),
    (name = "web", external = (http = ())),
    (name = "service", external = (http = ())),
  ],
  sockets = [(name = "http", http = (), service = "edge")],
);

const edge :Workerd.Worker = (
  compatibilityDate = "2025-06-01",
  modules = [
    (name = "worker.js", esModule = embed "dist/worker.js"),
    (name = "paritygate.wasm", wasm = embed "dist/paritygate.wasm"),
  ],
  bindings = [
    (name = "WEB", service = "web"),
    (name = "SERVICE", service = "service"),
    (name = "GATE_MODE", fromEnvironment = "GATE_MODE"),
    (name = "JWT_SECRET", fromEnvironment = "JWT_SECRET"),
    (name = "SIGNING_SECRET", fromEnvironment = "SIGNING_SECRET"),
  ],
);
