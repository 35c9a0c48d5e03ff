import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "hono";
import { getMimeType } from "hono/utils/mime";

/** What `scripts/build-web.ts` wrote: one flat folder of gzipped files. */
const FOLDER = join(import.meta.dir, Bun.isStandaloneExecutable ? "dist-web" : "../../dist-web");

/** A name with a hash in it never changes its content. */
const HASHED = /-[a-z\d]{8}\.\w+$/;

let names: Set<string> | undefined;

/** One of the WebUI's files, if there is one of that name. */
export function asset(c: Context, name: string, status: 200 | 401 = 200): Response | undefined {
  if (!(names ??= new Set(readdirSync(FOLDER))).has(`${name}.gz`)) return undefined;
  const packed = new Uint8Array(readFileSync(join(FOLDER, `${name}.gz`)));
  const takesGzip = /\bgzip\b/.test(c.req.header("accept-encoding") ?? "");
  return c.body(takesGzip ? packed : Bun.gunzipSync(packed), status, {
    "content-type": getMimeType(name) ?? "application/octet-stream",
    "cache-control": HASHED.test(name) ? "private, max-age=31536000, immutable" : "no-cache",
    vary: "accept-encoding",
    ...(takesGzip && { "content-encoding": "gzip" }),
  });
}
