import type { Machine } from "@funfa/plan/machine";
import type { SystemFiles } from "./system-files.ts";

type Device = Machine["device"];

/** Matched against "vendor|product|board". SteamOS also runs on other machines, so only the firmware's names count. */
const KNOWN_DEVICES: [RegExp, Device["kind"], string?][] = [
  [/^Valve\|Jupiter\|/i, "steam-deck", "Steam Deck LCD"],
  [/^Valve\|Galileo\|/i, "steam-deck", "Steam Deck OLED"],
  [/^Valve\|Fremont\|/i, "desktop", "Steam Machine"],
  [/\|RC71L/, "handheld", "ROG Ally"],
  [/\|RC72L/, "handheld", "ROG Ally X"],
  [/\|RC73XA/, "handheld", "ROG Xbox Ally X"],
  [/\|RC73YA/, "handheld", "ROG Xbox Ally"],
  [/^LENOVO\|83E1\|/i, "handheld", "Legion Go"],
  [/^LENOVO\|83N[01]\|/i, "handheld", "Legion Go 2"],
  [/^LENOVO\|83(L3|N6|Q2|Q3)\|/i, "handheld", "Legion Go S"],
  [/\|MS-1T(41|42|52|8K|91)$/, "handheld", "MSI Claw"],
  [/^(AYANEO|AYADEVICE|AYN|ONE-NETBOOK|AOKZOE)\b|^GPD\|G161[789]|\|G[01]A1W$|\|NEO-01(\||$)/i, "handheld"],
];

/** SMBIOS chassis types: portable, laptop, notebook, sub-notebook, convertible, detachable. */
const PORTABLE_CHASSIS = [8, 9, 10, 14, 31, 32];
const PLACEHOLDER = /^(to be filled|default string|system (product name|manufacturer))/i;

/** A wireless mouse or controller has a battery too, whose scope is "Device". */
const hasBattery = (files: SystemFiles): boolean =>
  files.list("/sys/class/power_supply").some((name) => {
    const supply = `/sys/class/power_supply/${name}`;
    return files.text(`${supply}/type`) === "Battery" && files.text(`${supply}/scope`) !== "Device";
  });

export function readDevice(files: SystemFiles): Device {
  const [vendor, product, board] = ["sys_vendor", "product_name", "board_name"].map((file) => {
    const value = files.text(`/sys/class/dmi/id/${file}`, 256) ?? "";
    return PLACEHOLDER.test(value) ? "" : value;
  });
  const name = `${vendor} ${product || board}`.trim();
  const known = KNOWN_DEVICES.find(([pattern]) => pattern.test(`${vendor}|${product}|${board}`));
  if (known) return { kind: known[1], name: known[2] ?? name };
  const portable = PORTABLE_CHASSIS.includes(files.number("/sys/class/dmi/id/chassis_type") ?? 0) || hasBattery(files);
  return { kind: portable ? "laptop" : name ? "desktop" : "unknown", name: name || "Unknown computer" };
}
