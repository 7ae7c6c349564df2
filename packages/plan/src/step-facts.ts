import type { Step } from "./step.ts";

/** One of a step's real values, for consent. `exact` ones are shown on a line of their own, never wrapped. */
export interface StepFact {
  label: string;
  value: string;
  exact?: boolean;
}

const exact = (label: string, value: string): StepFact => ({ label, value, exact: true });

/** An argv as a shell would need it typed, so that the boundaries between arguments show. */
export const showArgv = (argv: readonly string[]): string =>
  argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");

function change(from: string | undefined, to: string, empty: string): StepFact[] {
  const fact = (label: string, value: string): StepFact => (value ? exact(label, value) : { label, value: empty });
  return [...(from === undefined ? [] : [fact("Before", from)]), fact("After", to)];
}

/** What a step will really do, built from its fields and never from its title or reason. */
export function stepFacts(step: Step): StepFact[] {
  const does = (value: string): StepFact => ({ label: "Does", value });
  switch (step.kind) {
    case "install_tool":
      return [does(`downloads and installs ${step.tool}, ${step.version ?? "the latest release"}`)];
    case "set_proton":
      return [
        does("chooses the Proton (the layer that runs Windows games)"),
        ...change(step.from, step.tool, "the launcher's own choice"),
      ];
    case "set_launch_options":
      return [does("sets the game's launch options"), ...change(step.from, step.options, "none")];
    case "winetricks":
      return [
        does(`installs ${step.verbs.join(", ")} into the game's private Windows folder`),
        { label: "Mind", value: "winetricks runs unconfined and makes its own downloads" },
      ];
    case "reset_prefix":
      return [does("gives the game a fresh private Windows folder, with your saves in it; the old one is kept")];
    case "edit":
      return step.old
        ? [exact("Edits", step.path), ...change(step.old, step.new, "nothing")]
        : [exact("Creates", step.path), exact("Holding", step.new)];
    case "download":
      return [exact("Downloads", step.url), exact("To", step.path)];
    case "apply_command":
      return [exact("Runs", showArgv(step.argv)), exact("May change", showArgv(step.writes) || "nothing")];
    case "manual":
      return [];
    case "delete_log":
      return [does("moves this game's Proton log to funfa's backups; its space is freed when you delete those")];
    case "set_ini":
      return [
        exact("Edits", step.path),
        exact("Sets", `[${step.section}] ${step.key}=${step.value}`),
        ...(step.readOnly ? [does("makes the file read-only, so that the game keeps the setting")] : []),
      ];
    case "set_registry":
      return [exact("Windows setting", `${step.key}\\${step.name}`), exact("After", step.value)];
    case "set_steam_input":
      return [does("sets Steam Input for this game"), ...change(step.from, step.mode, "default")];
    case "set_executable":
      return [exact("Starts", step.to), exact("In place of", step.from)];
    case "install_archive":
      return [does("asks you for a file that you downloaded, shows what is in it, and unpacks it into the game")];
    case "copy_saves":
      return [exact("Copies saves from", step.from), exact("To", step.to), does("backs up the saves that it replaces")];
  }
}
