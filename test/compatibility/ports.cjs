// Preloaded into `bf`. A channel's address is part of its route, so a fixture's ports are fixed, while a test's servers
// listen on free ones. This leads the first to the second, and refuses any other connection.
const { Socket } = require("node:net");

const ports = JSON.parse(process.env.TEST_PORTS);
const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  const [options, listener] = args.flat();
  if (options.path) return connect.apply(this, args);
  const port = ports[options.port] ?? Object.values(ports).find((own) => own === Number(options.port));
  if (port && options.host === "127.0.0.1") return connect.call(this, { ...options, port }, listener);
  process.nextTick(() => this.destroy(Object.assign(new Error("not a test's server"), { code: "ECONNREFUSED" })));
  return this;
};
