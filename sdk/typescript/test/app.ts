// An app whose tool has one effect and then works until it is stopped: node app.js STATE
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { startDesktop } from "onceward/desktop";

const desktop = startDesktop({
  binary: process.env.ONCEWARD_BINARY,
  token: process.env.ONCEWARD_TOKEN,
  stateDir: process.argv[2] ?? "",
  allow: ["work"],
  tools: {
    work: {
      description: "Work.",
      async run(_, { signal }) {
        appendFileSync("effects", "ran\n");
        await once(signal, "abort");
        throw signal.reason;
      },
    },
  },
});
console.log("ready", await desktop.ready);
