import { didNotHelp } from "@funfa/diagnose/draft";
import { PROBLEM_MENU, problemFrom } from "@funfa/diagnose/problem";
import type { Dossier, Problem } from "@funfa/plan/dossier";
import type { FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import type { Plan } from "@funfa/plan/plan";
import { Effect } from "effect";
import { askCommunity, gatherDossier, type Inquiry } from "./dossier.ts";
import { validDraft } from "./draft.ts";
import { installedGame } from "./find-game.ts";
import { confirm, type Player } from "./player.ts";
import { prepareIndexOffer } from "./report-index.ts";
import type { Session } from "./session.ts";
import { undo } from "./undo.ts";

const askWhatIsWrong = Effect.fnUntraced(function* (player: Player): Effect.fn.Return<Problem | null> {
  const answer = yield* player.choose("What is wrong?", [
    ...PROBLEM_MENU.map((entry) => ({ value: entry, label: entry.label })),
    { value: null, label: "Nothing" },
  ]);
  if (!answer) return null;
  const told = answer.kind === "other" ? (yield* player.write("What do you see? (Enter skips this)")).trim() : "";
  return told ? problemFrom(told) : { text: answer.label, kinds: [answer.kind] };
});

const seemsHealthy = (dossier: Dossier, draft: Plan): boolean =>
  !dossier.problem &&
  dossier.game.installed &&
  draft.verdict !== "blocked" &&
  draft.findings.every((finding) => finding.severity !== "problem");

/** The run of an earlier fix that did not help, when the player took it back. */
const offerUndo = Effect.fnUntraced(function* (session: Session, dossier: Dossier) {
  const tried = session.dryRun ? null : didNotHelp(dossier);
  if (!tried) return null;
  session.notice(`This was tried and did not help: ${tried.steps.map((step) => step.title).join("; ")}.`);
  if (!(yield* confirm(session.player, "Take it back before trying something else?"))) return null;
  const { steps } = yield* undo(session, tried.run, { agreed: true });
  for (const { title, status, detail } of steps) {
    session.notice(status === "undone" ? `Taken back: ${title}` : `Not taken back: ${title}. ${detail ?? ""}`);
  }
  return tried.run;
});

/** Gathers the evidence and drafts a plan, asking a player who is there for what the evidence lacks. */
export const investigate = Effect.fnUntraced(function* (
  session: Session,
  game: Game,
  inquiry: Inquiry,
): Effect.fn.Return<{ dossier: Dossier; draft: Plan }, FunfaError> {
  const offerIndex = yield* prepareIndexOffer(session);
  let dossier = yield* gatherDossier(session, game, inquiry);
  const draft = validDraft(dossier);
  if (!session.player || session.bypassConfirms) return { dossier, draft };

  const told = seemsHealthy(dossier, draft) ? yield* askWhatIsWrong(session.player) : null;
  if (told) dossier = { ...dossier, problem: told };
  // Reports are weighed by the kind of fault.
  if ((yield* offerIndex) || (told && dossier.community.reports)) {
    dossier = { ...dossier, ...(yield* askCommunity(session, dossier)) };
  }
  const undone = yield* offerUndo(session, dossier);
  if (undone) {
    session.launchers.reload();
    const now = installedGame(session.launchers, game.id) ?? game;
    dossier = yield* gatherDossier(session, now, { ...inquiry, problem: dossier.problem });
    dossier.history = dossier.history.map((past) => (past.run === undone ? { ...past, failed: true } : past));
  }
  return { dossier, draft: validDraft(dossier) };
});
