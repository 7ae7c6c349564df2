import { visibleLine } from "@funfa/plan/visible-text";
import type { Question } from "../approver.ts";

/** A push carries 4 KB, of which the buttons and the relay take a part. */
export const LONGEST_MESSAGE_BYTES = 3000;

export interface Button {
  /** What comes back when it is tapped. */
  action: string;
  title: string;
  reply: "once" | "always" | "reject";
}

/** Android renders HTML, and Home Assistant has rendered templates in messages. */
const asText = (text: string): string =>
  visibleLine(text)
    .replace(/&(?=#|\w{1,32};)/g, "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/\{(?=[{%#])/g, "&#123;");

/** It opens with fixed words, as the app takes some whole messages for commands to the phone. */
export function messageFor({ title, facts, pattern }: Question, scrub: (text: string) => string): string {
  const lines = [
    `funfa asks: ${title}`,
    ...facts.map(({ label, value }) => `${label}: ${value}`),
    ...(pattern === null ? [] : [`Always would allow: ${pattern}`]),
  ];
  return lines.map((line) => asText(scrub(line))).join("\n");
}

/** Each button has a nonce of its own, so that knowing one tells nothing of the others. */
export function buttonsFor({ pattern }: Question): Button[] {
  const button = (reply: Button["reply"], title: string): Button => ({
    action: `FUNFA_${reply.toUpperCase()}_${crypto.randomUUID().replaceAll("-", "")}`,
    title,
    reply,
  });
  const always = pattern === null ? [] : [button("always", "Always, for this run")];
  return [button("once", "Once"), ...always, button("reject", "Reject")];
}
