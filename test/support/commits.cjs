const Module = require("node:module");

// The add-on is required by its name, or by the path of its binary.
const driver = /^node:sqlite$|@photostructure[/+]sqlite(\.\w+\.node)?$/;

/** Routes every SQLite commit of this process through `around(commit)`. */
function interceptCommits(around) {
  // A native class's methods are read-only, so whoever requires a driver is handed a subclass.
  const { require } = Module.prototype;
  Module.prototype.require = function (name) {
    const loaded = require.call(this, name);
    return driver.test(name) ? { ...loaded, DatabaseSync: intercepted(loaded.DatabaseSync, around) } : loaded;
  };
}

function intercepted(DatabaseSync, around) {
  return class extends DatabaseSync {
    exec(sql) {
      return sql === "COMMIT" ? around(() => super.exec(sql)) : super.exec(sql);
    }
  };
}

module.exports = { interceptCommits };
