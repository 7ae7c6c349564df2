import { spawn } from "node:child_process";
import { isAbsolute } from "node:path";
import { isDesktopVariable } from "@funfa/plan/desktop-variables";
import type { Places } from "@funfa/plan/places";

/** Asks the desktop to show an https page. False where there is none, as over SSH. */
export function openBrowser({ env }: Places, url: string): boolean {
  // Without a desktop, xdg-open would start a text browser.
  if (!(env.DISPLAY || env.WAYLAND_DISPLAY) || !url.startsWith("https://")) return false;
  const opener = Bun.which("xdg-open", { PATH: (env.PATH ?? "/usr/bin").split(":").filter(isAbsolute).join(":") });
  if (!opener) return false;
  const desktop = Object.fromEntries(Object.entries(env).filter(([name]) => isDesktopVariable(name)));
  spawn(opener, [url], { env: desktop, cwd: "/", stdio: "ignore", detached: true })
    // The address is printed too.
    .on("error", () => {})
    .unref();
  return true;
}
