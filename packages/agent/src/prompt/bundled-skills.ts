import antiCheat from "../../../../skills/anti-cheat/SKILL.md" with { type: "text" };
import controllers from "../../../../skills/controllers/SKILL.md" with { type: "text" };
import crashes from "../../../../skills/crashes/SKILL.md" with { type: "text" };
import deck from "../../../../skills/deck/SKILL.md" with { type: "text" };
import funfa from "../../../../skills/funfa/SKILL.md" with { type: "text" };
import launchers from "../../../../skills/launchers/SKILL.md" with { type: "text" };
import mods from "../../../../skills/mods/SKILL.md" with { type: "text" };
import nvidiaHybrid from "../../../../skills/nvidia-hybrid/SKILL.md" with { type: "text" };
import performance from "../../../../skills/performance/SKILL.md" with { type: "text" };
import plan from "../../../../skills/plan/SKILL.md" with { type: "text" };
import saves from "../../../../skills/saves/SKILL.md" with { type: "text" };
import soundHdr from "../../../../skills/sound-hdr/SKILL.md" with { type: "text" };
import video from "../../../../skills/video/SKILL.md" with { type: "text" };

/** The text of each SKILL.md under skills/, by folder. Importing them embeds them in the binary. */
export const BUNDLED_SKILLS = {
  funfa,
  plan,
  crashes,
  deck,
  "nvidia-hybrid": nvidiaHybrid,
  "anti-cheat": antiCheat,
  launchers,
  mods,
  video,
  performance,
  controllers,
  "sound-hdr": soundHdr,
  saves,
};
