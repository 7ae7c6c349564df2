import { FunfaError } from "@funfa/plan/error";
import { type LoginPrompts, login, logout } from "@funfa/run/sign-in";
import type { Handler } from "../main.ts";
import { places } from "../places.ts";
import { answer } from "../terminal/answer.ts";
import { Page } from "../terminal/page.ts";
import { askText, choose } from "../terminal/prompts.ts";
import { personIsThere } from "../terminal/screen.ts";
import { runToEnd } from "../with-session.ts";

const prompts: LoginPrompts = {
  select: (message, options) =>
    choose(
      message,
      options.map(({ id, label, hint }) => ({ value: id, label, hint })),
    ),
  text: askText,
  tell: (message, exact) => {
    const page = new Page("stderr").say(message);
    (exact ? page.exact(exact) : page).print();
  },
};

export const signIn: Handler = async (call) => {
  if (!personIsThere()) {
    const next = "Without one, set a provider's key in the environment, such as ANTHROPIC_API_KEY.";
    throw new FunfaError("usage", "Signing in needs a terminal.", { next });
  }
  const provider = await runToEnd(login(places, prompts, call.words[0]));
  answer(call, { signedIn: provider }, (page) =>
    page.say(`Signed in to ${provider}. funfa will now ask it about your games.`),
  );
  return 0;
};

export const signOut: Handler = async (call) => {
  const providers = await runToEnd(logout(places, personIsThere() ? prompts : null, call.words[0]));
  answer(call, { signedOut: providers }, (page) =>
    page.say(providers.length > 0 ? `Signed out of ${providers.join(", ")}.` : "No sign-in is stored."),
  );
  return 0;
};
