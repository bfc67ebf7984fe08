# The runner copies this beside node_modules/paritygate, and passes in the listening socket.
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "driver", worker = .driver)],
  sockets = [(name = "http", http = (), service = "driver")],
);

const driver :Workerd.Worker = (
  compatibilityDate = "2025-06-01",
  modules = [
    (name = "worker.js", esModule = embed "worker.js"),
    (name = "driver.js", esModule = embed "driver.js"),
    (name = "workerd.js", esModule = embed "node_modules/paritygate/js/dist/workerd.js"),
    (name = "errors.js", esModule = embed "node_modules/paritygate/js/dist/errors.js"),
    (name = "paritygate.wasm", wasm = embed "node_modules/paritygate/js/dist/paritygate.wasm"),
  ],
);
