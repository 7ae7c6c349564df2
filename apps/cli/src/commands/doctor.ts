import { counted } from "@funfa/plan/units";
import { describeMachine } from "@funfa/run/describe-machine";
import { type Checkup, checkUp } from "@funfa/run/doctor";
import type { Handler } from "../main.ts";
import { renderFaked, renderFindings, renderSources } from "../render/findings.ts";
import { answer } from "../terminal/answer.ts";
import type { Page } from "../terminal/page.ts";
import { withSession } from "../with-session.ts";

function renderCheckup(page: Page, { machine, findings, games, sources }: Checkup): Page {
  page.heading("This computer");
  for (const line of describeMachine(machine)) page.say(line, { indent: 2 });
  renderFaked(page, machine.faked).gap();
  if (findings.length > 0) renderFindings(page, findings, { ofMachine: true });
  else page.say("No problem found with this computer.", { tone: "good" });

  const troubled = games.filter((game) => game.findings.length > 0);
  for (const game of troubled)
    renderFindings(page.heading(`${game.name} (id ${game.id})`), game.findings, { indent: 2 });
  page.gap().say(`${counted(games.length, "game")} checked, ${troubled.length} with something to say.`);
  if (troubled.length > 0 || findings.length > 0) page.say('For a plan, name a game: funfa "<game>"');
  return renderSources(page, sources);
}

export const doctor: Handler = async (call) => {
  const checkup = await withSession(call, checkUp);
  answer(call, checkup, renderCheckup);
  return 0;
};
