import { afterAll, setDefaultTimeout } from "bun:test";
import { removeScratch } from "./scratch.ts";

// Many tests start real programs, and a shared CI machine can be slow.
setDefaultTimeout(120_000);
afterAll(removeScratch);
