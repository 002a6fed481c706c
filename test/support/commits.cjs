const Module = require("node:module");

// The add-on is required by the path of its binary.
const driver = /^node:sqlite$|\/sqlite\/[^/]+\.node$/;

const WRITTEN_SO_FAR = "SELECT total_changes(), * FROM pragma_schema_version, pragma_user_version";

/** Routes every SQLite commit of this process through `around(commit, {isEmpty})`. */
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
    #writtenAtBegin;

    exec(sql) {
      if (sql === "COMMIT") return around(() => super.exec(sql), { isEmpty: this.#written() === this.#writtenAtBegin });
      super.exec(sql);
      if (sql === "BEGIN IMMEDIATE") this.#writtenAtBegin = this.#written();
    }

    #written() {
      return JSON.stringify(this.prepare(WRITTEN_SO_FAR).all());
    }
  };
}

module.exports = { interceptCommits };
