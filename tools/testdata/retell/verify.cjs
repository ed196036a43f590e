// Checks requests as an Express endpoint does, from the body that it has parsed.
const { Retell } = require("retell-sdk");

(async () => {
  for (const { body, signature } of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
    console.log(await Retell.verify(JSON.stringify(JSON.parse(body)), "key", signature));
  }
})();
