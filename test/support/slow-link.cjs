// Preloaded into `bf` by tests: `localhost` has an IPv4 address on loopback and one in IPv6, which has no route.
// Each IPv4 connection takes 400 ms. Node's own choosing among the addresses is left as it is.
const dns = require("node:dns");
const { errno } = require("node:os").constants;

const ADDRESSES = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];
const { lookup } = dns;
dns.lookup = (host, options, done) =>
  host === "localhost" ? setImmediate(done, null, ADDRESSES) : lookup(host, options, done);

const { TCP } = process.binding("tcp_wrap");
const { connect } = TCP.prototype;
TCP.prototype.connect6 = () => -errno.ENETUNREACH;
TCP.prototype.connect = function (...args) {
  setTimeout(() => connect.apply(this, args), 400);
  return 0;
};
