// Rewrites docs/config.schema.json from the schema that funfa checks the configuration with.
import { join } from "node:path";
import { jsonSchema } from "../packages/run/src/config/schema.ts";

const file = join(import.meta.dir, "../docs/config.schema.json");
await Bun.write(file, jsonSchema());
await Bun.$`bunx biome format --write ${file}`;
