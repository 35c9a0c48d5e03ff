import { join } from "node:path";
import { statOf } from "./files";
import type { Env } from "./paths";

const CHROMIUMS = [
  "google-chrome",
  "google-chrome-stable",
  "chromium",
  "chromium-browser",
  "microsoft-edge",
  "brave-browser",
  "vivaldi",
];

/** Opens an address in `$BROWSER`, else in the user's default browser. Resolves to false if that is known to have failed. */
export async function openInBrowser(url: string, env: Env): Promise<boolean> {
  const system = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] }[process.platform as string];
  const command = env.BROWSER ? [env.BROWSER] : (system ?? ["xdg-open"]);
  try {
    const child = Bun.spawn([...command, url], { env, detached: true, stdio: ["ignore", "ignore", "ignore"] });
    child.unref();
    return (await child.exited) === 0;
  } catch {
    return false;
  }
}

/** An installed browser that can show a page as an app of its own. */
export function findChromium(env: Env): string | undefined {
  const applications = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  );
  const programs = [env.ProgramFiles, env["ProgramFiles(x86)"], env.LOCALAPPDATA].flatMap((folder) =>
    folder
      ? ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"].map((path) =>
          join(folder, path),
        )
      : [],
  );
  return (
    CHROMIUMS.map((name) => Bun.which(name, { PATH: env.PATH })).find(Boolean) ??
    [...applications, ...programs].find((path) => statOf(path))
  );
}
