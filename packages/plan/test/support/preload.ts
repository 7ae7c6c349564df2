import { afterAll, setDefaultTimeout } from "bun:test";
import { removeScratch } from "./scratch.ts";

// Many tests start real programs, and a shared CI machine can be slow.
setDefaultTimeout(process.env.FUZZ_RUNS ? 3_600_000 : 120_000);
afterAll(removeScratch);
