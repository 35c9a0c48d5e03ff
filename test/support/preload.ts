import { setDefaultTimeout } from "bun:test";

// Tests start real processes, and the first of them may have to build the binary.
setDefaultTimeout(60_000);
