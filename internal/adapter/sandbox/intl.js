// Gives a script Intl and the toLocale methods, which the engine lacks or lets ignore their
// arguments. It only turns arguments into strings: package intl does the formatting.
(() => {
  "use strict";
  const { formatLocally, localeOptionNames } = globalThis;
  delete globalThis.formatLocally;
  delete globalThis.localeOptionNames;
  const { parse, stringify } = JSON;
  const { getTime, toString, toTimeString } = Date.prototype;
  let optionNames;

  const define = (target, members) => {
    for (const name of Object.keys(members)) Object.defineProperty(target, name, { value: members[name], writable: true, configurable: true });
  };

  const ask = (request) => {
    const reply = parse(formatLocally(stringify(request)));
    if (reply.exception) throw new globalThis[reply.exception.name](reply.exception.message);
    return reply;
  };

  const optionText = (name, value) => String(name === "hour12" || (name === "useGrouping" && typeof value !== "string") ? Boolean(value) : value);

  const describe = (kind, locales = [], given = {}) => {
    optionNames ??= parse(localeOptionNames());
    const options = {};
    for (const name of optionNames[kind]) {
      if (given[name] !== undefined) options[name] = optionText(name, given[name]);
    }
    const [locale = "default"] = [locales].flat();
    return { kind, locale: String(locale), options };
  };

  const partsOf = (format, value) => ask({ ...format, value }).parts;
  const textOf = (format, value) => partsOf(format, value).map((part) => part.value).join("");
  const spellDate = (date = Date.now()) => String(getTime.call(new Date(+date)));
  const spellNumber = (value) => {
    const isExact = typeof value === "bigint" || (typeof value === "string" && /^-?\d{1,300}(\.\d+)?$/.test(value));
    if (isExact) return String(value); // it may have more digits than a number holds
    return Object.is(+value, -0) ? "-0" : String(+value);
  };

  const unsupported = (name) => function () {
    throw new TypeError(`Intl.${name} is not supported; use format or formatToParts of Intl.DateTimeFormat or Intl.NumberFormat`);
  };

  // As in a browser, the constructor works without new, and format is bound.
  const formatClass = (kind, spell) => {
    function Format(locales, options) {
      const format = describe(kind, locales, options);
      const { resolved } = ask(format);
      const self = new.target ? this : Object.create(Format.prototype);
      define(self, {
        format: (value) => textOf(format, spell(value)),
        formatToParts: (value) => partsOf(format, spell(value)),
        resolvedOptions: resolved ? () => Object.fromEntries(resolved) : unsupported(kind + ".resolvedOptions"),
      });
      return self;
    }
    define(Format, { name: kind, supportedLocalesOf: unsupported(kind + ".supportedLocalesOf") });
    for (const name of ["formatRange", "formatRangeToParts"]) define(Format.prototype, { [name]: unsupported(`${kind}.${name}`) });
    return Format;
  };

  const Intl = {};
  define(globalThis, { Intl });
  define(Intl, { DateTimeFormat: formatClass("DateTimeFormat", spellDate), NumberFormat: formatClass("NumberFormat", spellNumber) });
  for (const name of "Collator DisplayNames DurationFormat ListFormat Locale PluralRules RelativeTimeFormat Segmenter getCanonicalLocales supportedValuesOf".split(" ")) {
    define(Intl, { [name]: unsupported(name) });
  }

  for (const method of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    define(Date.prototype, {
      [method](locales, options) {
        const time = getTime.call(this);
        return Number.isNaN(time) ? "Invalid Date" : textOf({ ...describe("DateTimeFormat", locales, options), method }, String(time));
      },
    });
  }

  const withZoneName = (show) => function () {
    return show.call(this) + (Number.isNaN(getTime.call(this)) ? "" : " (Coordinated Universal Time)");
  };
  define(Date.prototype, { toString: withZoneName(toString), toTimeString: withZoneName(toTimeString) });

  for (const { prototype } of [Number, BigInt]) {
    define(prototype, {
      toLocaleString(locales, options) {
        return textOf(describe("NumberFormat", locales, options), spellNumber(prototype.valueOf.call(this)));
      },
    });
  }

  for (const prototype of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype)]) {
    define(prototype, {
      toLocaleString(locales, options) {
        return Array.from(this, (element) => element?.toLocaleString(locales, options)).join();
      },
    });
  }
})();
