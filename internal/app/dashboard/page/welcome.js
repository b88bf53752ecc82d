// Which cluster this is, and a command that reaches it.

import { make, part, say } from "./dom.js";

/** @import {Address} from "./api.js" */

/** @param {string} word */
const quoted = (word) => (/^[\w:/.,=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {Address} address */
export function showAddress({ url, domain, credentials }) {
  // A server that listens on every address is where the page came from.
  const reached = url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${location.hostname}:`);
  const words = ["ebb", "sample", "ring8", "-n", "1e6", "--detach", "--nats", reached, ...(domain ? ["--nats-domain", domain] : [])].map(quoted);
  part("credentials").hidden = !credentials;
  if (part("command").textContent === words.join(" ")) return;
  say("address", reached);
  part("command").replaceChildren(...words.flatMap((word) => [" ", make("span", "", word)]).slice(1));
  document.title = `Ebb at ${reached}`;
}
