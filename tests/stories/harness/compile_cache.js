// Keeps V8's bytecode of the clients from one command to the next, as Node does by itself from 22 on.
const { createHash } = require("crypto");
const fs = require("fs");
const Module = require("module");
const path = require("path");
const v8 = require("v8");
const vm = require("vm");

const BUNDLE_SIZE = 1 << 20;
const client = path.basename(process.argv[1] ?? "");

function useCache(file) {
  const known = fs.existsSync(file) ? v8.deserialize(fs.readFileSync(file)) : new Map();
  const fresh = new Map();
  const compile = Module.prototype._compile;

  Module.prototype._compile = function (source, filename, ...rest) {
    // Cached code cannot import(). The bundles do that only for plugins, and no story has one.
    if (source.length < BUNDLE_SIZE && source.includes("import(")) return compile.call(this, source, filename, ...rest);
    const key = createHash("sha1").update(source).digest("hex");
    const script = new vm.Script(Module.wrap(source.replace(/^#!/, "//")), { filename, cachedData: known.get(key) });
    if (script.cachedDataRejected !== false) fresh.set(key, script);
    const require = Object.assign((id) => this.require(id), Module.createRequire(filename));
    return script.runInThisContext().call(this.exports, this.exports, require, this, filename, path.dirname(filename));
  };

  process.on("exit", () => {
    if (!fresh.size) return;
    for (const [key, script] of fresh) known.set(key, script.createCachedData());
    try {
      fs.writeFileSync(`${file}.${process.pid}`, v8.serialize(known));
      fs.renameSync(`${file}.${process.pid}`, file);
    } catch {} // Under --isolate the folder is read-only.
  });
}

if (!Module.enableCompileCache && ["npm", "pnpm", "yarn-berry"].includes(client)) {
  useCache(path.join(process.env.NODE_COMPILE_CACHE, client));
}
