// Lets the installed app start while the server is out of reach. Only the program is kept, never a project's data.

interface FetchEvent extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

const CACHE = "pando";

const isProgram = (url: string): boolean => /^\/([\w-]+\.(js|css|svg))?$/.test(new URL(url).pathname);

async function networkFirst(request: Request): Promise<Response> {
  const cache = await caches.open(CACHE);
  try {
    const response = await fetch(request);
    if (!response.ok) return response;
    if (new URL(request.url).pathname === "/") await dropOtherVersion(cache, response.clone());
    await cache.put(request, response.clone());
    return response;
  } catch {
    return (await cache.match(request)) ?? Response.error();
  }
}

/** The page names the hashes of its files, so another page means another version. */
async function dropOtherVersion(cache: Cache, page: Response): Promise<void> {
  const kept = await cache.match("/");
  if (kept && (await kept.text()) !== (await page.text()))
    for (const key of await cache.keys()) await cache.delete(key);
}

addEventListener("fetch", (event) => {
  const { request } = event as FetchEvent;
  if (request.method === "GET" && isProgram(request.url)) (event as FetchEvent).respondWith(networkFirst(request));
});

// The first page names what it loaded before there was a worker to see it.
addEventListener("message", async ({ data }: MessageEvent<string[]>) => {
  for (const url of data.filter(isProgram)) await networkFirst(new Request(url));
});
