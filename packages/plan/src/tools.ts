/** The GitHub repository whose release assets each tool comes from: the whole built-in download allow-list. */
export const TOOL_REPOSITORIES = {
  "GE-Proton": "GloriousEggroll/proton-ge-custom",
  "proton-cachyos": "CachyOS/proton-cachyos",
  dxvk: "doitsujin/dxvk",
  "vkd3d-proton": "HansKristian-Work/vkd3d-proton",
} as const;

export type ToolName = keyof typeof TOOL_REPOSITORIES;

export const TOOL_NAMES = Object.keys(TOOL_REPOSITORIES) as ToolName[];
