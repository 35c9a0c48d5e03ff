import { plugin } from "bun";
import { setDefaultTimeout } from "bun:test";
import { readFileSync } from "node:fs";

// Tests start real processes, and the first of them may have to build the binary. Bun resets the default timeout for
// each file, so it is set again as each is loaded.
plugin({
  name: "a minute for every test",
  setup(build) {
    build.onLoad({ filter: /\.test\.ts$/ }, ({ path }) => {
      setDefaultTimeout(60_000);
      return { contents: readFileSync(path, "utf8"), loader: "ts" };
    });
  },
});
