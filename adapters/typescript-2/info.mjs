import { createRequire } from "node:module";

const { dependencies } = createRequire(import.meta.url)("./package.json");

export const info = { name: "typescript-2", version: dependencies["@modelcontextprotocol/server"] };
