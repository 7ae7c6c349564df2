import type { Rule } from "./rule.ts";
import { antiCheatDenied, antiCheatRuntime } from "./rules/anti-cheat.ts";
import { furtherReading, protonfix, reportAdvice } from "./rules/community.ts";
import { controller } from "./rules/controller.ts";
import { dotnetFramework, modernDotnet, xna } from "./rules/dotnet.ts";
import { deviceFilter, deviceLost, kernelDriver, staleRenderer, wrongGpu } from "./rules/gpu-choice.ts";
import { gameFiles, nativeBuild, unmounted, unreadable } from "./rules/installation.ts";
import { brokenOptions, idleOptions, wrapperFails } from "./rules/launch-options.ts";
import { cpuCores, openFiles, userNamespaces } from "./rules/limits.ts";
import { addressSpace, mapCount, videoMemory } from "./rules/memory.ts";
import { launcherSkip, modOverride, noMods, outdatedMod, scriptExtender } from "./rules/mods.ts";
import { loggingLeftOn, noEvidence, unknownCause } from "./rules/no-cause.ts";
import { handheldCard, slow } from "./rules/performance.ts";
import { hdr, hiddenSettings } from "./rules/picture.ts";
import { brokenPrefix } from "./rules/prefix.ts";
import { protonDamaged, protonGone, steamRuntime } from "./rules/proton.ts";
import { eaApp, rockstarLauncher, ubisoftConnect } from "./rules/publishers.ts";
import { savesElsewhere } from "./rules/saves.ts";
import { d3dxStub, shaderCompiler } from "./rules/shaders.ts";
import { oldSound, sound } from "./rules/sound.ts";
import { diskFull, filesystem, noexec, prefixOwner } from "./rules/storage.ts";
import { videoCodec } from "./rules/video.ts";
import { vulkan32Bit, vulkanDriverList, vulkanMissing, vulkanTooOld } from "./rules/vulkan.ts";
import { directX, openAl, otherLibrary, physX, visualC } from "./rules/windows-libraries.ts";
import { windowsVersion } from "./rules/windows-version.ts";

/** Between causes that are equally certain, the earlier wins. So they stand in the order in which a launch meets them. */
export const RULES: readonly Rule[] = [
  // Before the game's program runs.
  antiCheatDenied,
  unmounted,
  unreadable,
  protonGone,
  brokenOptions,
  wrapperFails,
  userNamespaces,
  diskFull,
  noexec,
  prefixOwner,
  filesystem,
  steamRuntime,
  protonDamaged,
  gameFiles,
  brokenPrefix,
  // While it loads.
  visualC,
  directX,
  physX,
  openAl,
  xna,
  modernDotnet,
  dotnetFramework,
  otherLibrary,
  windowsVersion,
  antiCheatRuntime,
  // While it sets up its graphics.
  deviceFilter,
  vulkanDriverList,
  kernelDriver,
  vulkanTooOld,
  vulkanMissing,
  vulkan32Bit,
  staleRenderer,
  shaderCompiler,
  d3dxStub,
  // While it runs.
  openFiles,
  mapCount,
  addressSpace,
  videoMemory,
  wrongGpu,
  videoCodec,
  deviceLost,
  // What is known about this game, ahead of what is only likely of any game.
  protonfix,
  reportAdvice,
  eaApp,
  ubisoftConnect,
  rockstarLauncher,
  outdatedMod,
  cpuCores,
  scriptExtender,
  modOverride,
  launcherSkip,
  idleOptions,
  nativeBuild,
  controller,
  oldSound,
  sound,
  hiddenSettings,
  hdr,
  handheldCard,
  slow,
  savesElsewhere,
  noMods,
  noEvidence,
  unknownCause,
  loggingLeftOn,
  furtherReading,
];
