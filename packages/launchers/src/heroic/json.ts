import type { Format } from "../settings/document.ts";

export const json: Format = {
  empty: "{}",
  parse: JSON.parse,
  set(text, field, value) {
    // Loaded here because only a change needs it. The package's default build cannot be bundled.
    const { applyEdits, modify }: typeof import("jsonc-parser") = require("jsonc-parser/lib/esm/main.js");
    const formattingOptions = { insertSpaces: !text.includes("\n\t"), tabSize: 2 };
    return applyEdits(text, modify(text, [...field], value, { formattingOptions }));
  },
};
