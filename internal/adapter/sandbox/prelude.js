// Gives a script its globals. The value of this file is a function that takes
// each line from the parent, or nothing when the script has no work left.
(() => {
  "use strict";
  const write = globalThis.send;
  delete globalThis.send;
  const { parse, stringify } = JSON;
  const AsyncFunction = (async () => {}).constructor;
  const send = (message) => write(stringify({ __proto__: null, ...message }));
  const maxLine = 65536; // the parent masks it, and then cuts it much shorter

  const show = (value) => {
    try {
      return typeof value === "object" && !(value instanceof Error) ? stringify(value) : String(value);
    } catch {
      return "[object]";
    }
  };

  const log = (...values) => void send({ log: values.map(show).join(" ").slice(0, maxLine) });
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  const waiting = new Map();
  let lastID = 0;

  globalThis.fetch = async (url, options) => {
    const { method = "GET", headers, body } = options ?? {};
    const header = { __proto__: null };
    for (const [name, value] of Array.isArray(headers) ? headers : Object.entries(headers ?? {})) {
      header[String(name).toLowerCase()] = String(value);
    }
    if (body != null) header["content-type"] ??= "text/plain;charset=UTF-8";
    const id = ++lastID;
    send({ fetch: { id, url: String(url), method: String(method), header, body: String(body ?? "") } });
    const { response, error } = await new Promise((resolve) => waiting.set(id, resolve));
    if (!response) throw new TypeError("fetch failed: " + error);
    const received = new Map(Object.entries(response.header));
    return {
      status: response.status,
      statusText: response.statusText,
      ok: response.status >= 200 && response.status < 300,
      url: response.url,
      headers: {
        get: (name) => received.get(String(name).toLowerCase()) ?? null,
        has: (name) => received.has(String(name).toLowerCase()),
      },
      text: async () => response.body,
      json: async () => parse(response.body),
    };
  };

  // Given up when the script fails, to leave room for saying that memory ran out.
  let reserve = new ArrayBuffer(256 << 10);

  const describe = (error, code) => {
    if (error === null) return { thrown: "out of memory, or null was thrown" }; // the engine had no room for an Error
    // The engine puts two lines of its own before a function's body.
    const line = /<input>:(\d+)/.exec(error?.stack)?.[1] - 2;
    const place = line > 0 ? ` (line ${Math.min(line, code.split("\n").length)})` : "";
    return { thrown: show(error).slice(0, maxLine), place };
  };

  const freeze = (now) => {
    const RealDate = Date;
    RealDate.now = () => now;
    globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
      apply: () => new RealDate(now).toString(),
      construct: (_, values, subclass) => Reflect.construct(RealDate, values.length ? values : [now], subclass),
    });
    if (globalThis.performance) globalThis.performance = { now: () => 0, timeOrigin: now };
    // Goldens hold these numbers, so the generator can never change.
    let state = 20260105;
    Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  };

  const run = async ({ code, variables, metadata, frozen }) => {
    if (frozen !== undefined) freeze(frozen);
    globalThis.dv = variables ?? {};
    globalThis.metadata = metadata ?? {};
    try {
      send({ result: stringify(await new AsyncFunction(code)()) ?? "null" });
    } catch (error) {
      reserve = null;
      send(describe(error, code));
    }
  };

  let started = false;
  return (line) => {
    if (line === undefined) {
      if (waiting.size === 0) send({ thrown: "the code waits for a promise that can never settle" });
    } else if (!started) {
      started = true;
      run(parse(line));
    } else {
      const answer = parse(line);
      waiting.get(answer.id)(answer);
      waiting.delete(answer.id);
    }
  };
})();
