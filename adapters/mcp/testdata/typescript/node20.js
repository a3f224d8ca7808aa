// The conformance suite imports fs.globSync, which Node 20 lacks. Its server scenarios never call it.
import fs from "node:fs";
import { register } from "node:module";

const shim = `export * from "node:fs"; export const globSync = undefined;`;

export function resolve(specifier, context, next) {
  if (specifier === "fs" && context.parentURL?.includes("/conformance/")) {
    return { url: `data:text/javascript,${encodeURIComponent(shim)}`, shortCircuit: true };
  }
  return next(specifier, context);
}

// Node loads this file a second time, as the hook.
if (!fs.globSync && !import.meta.url.endsWith("?hook")) register(`${import.meta.url}?hook`);
