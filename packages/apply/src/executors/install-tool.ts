import { PROTON_FAMILIES } from "@funfa/plan/resolve-tool";
import type { Executor } from "../executor.ts";
import { installDirect3d } from "../installing/direct3d.ts";
import { installProton } from "../installing/proton.ts";

export const installTool: Executor<"install_tool"> = (step, workshop, changes) =>
  (PROTON_FAMILIES.some((family) => family === step.tool) ? installProton : installDirect3d)(step, workshop, changes);
