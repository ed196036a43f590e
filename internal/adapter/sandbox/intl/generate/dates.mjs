// Asks ICU for the pattern of every combination of date and time options. patterns.go reads the result.
import { Pool } from "./pool.mjs";

const digits = [undefined, "numeric", "2-digit"];
const words = ["narrow", "short", "long"];
const styles = [undefined, "full", "long", "medium", "short"];
const timeZoneName = [undefined, "short", "long", "shortOffset", "longOffset"];
const hourCycle = [undefined, "h11", "h12", "h23", "h24"];

const combinations = (choices) =>
  Object.entries(choices).reduce((all, [name, values]) => all.flatMap((some) => values.map((value) => ({ ...some, [name]: value }))), [{}]);
const keyOf = (options) => Object.values(options).join();
const isEmpty = (options) => !Object.values(options).some(Boolean);

const dates = combinations({ weekday: [undefined, ...words], year: digits, month: [...digits, ...words], day: digits });
const times = combinations({ hour: digits, minute: digits, second: digits, hourCycle, timeZoneName })
  .filter((time) => !time.hour === !time.hourCycle);
const styled = combinations({ dateStyle: styles, timeStyle: styles, hourCycle })
  .filter((style) => !style.timeStyle === !style.hourCycle && !isEmpty(style));

// Every field of this instant has one digit, so that padding shows.
const probe = Date.UTC(2009, 1, 3, 4, 5, 6);
const instants = {
  month: Array.from({ length: 12 }, (_, month) => Date.UTC(2009, month, 3)),
  weekday: Array.from({ length: 7 }, (_, day) => Date.UTC(2009, 1, 1 + day)),
  dayPeriod: [Date.UTC(2009, 1, 3, 4), Date.UTC(2009, 1, 3, 16)],
};

const plainSpaces = (text) => text.replaceAll("\u202f", " ");

// A style picks the width of its zone's name, which only the name itself shows.
const zoneWidth = (asked, name) => (asked?.endsWith("Offset") ? asked : name === "UTC" ? "short" : "long");

function sharedLength(patterns, at) {
  let length = 0;
  while (at(patterns[0], length) && patterns.every((pattern) => at(pattern, length) === at(patterns[0], length))) length++;
  return length;
}

export function datePatterns(locale) {
  const names = new Pool();
  const timeTables = new Pool();

  // The names of a field are asked for once for each date and spelling of the probe.
  const tokensOf = (options, known = new Map()) => {
    const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" });
    const nameAt = (instant, type) => plainSpaces(format.formatToParts(instant).find((part) => part.type === type).value);
    return format.formatToParts(probe).map(({ type, value }) => {
      if (type === "literal") return plainSpaces(value);
      if (type === "timeZoneName") return `{${type}:${zoneWidth(options.timeZoneName, value)}}`;
      if (/^\d+$/.test(value)) return `{${type}:${value.length === 2 ? "2-digit" : "numeric"}}`;
      if (!known.has(type + value)) {
        const list = names.add(instants[type].map((instant) => nameAt(instant, type)));
        known.set(type + value, `{${type}:${format.resolvedOptions()[type] ?? ""}:${list}}`);
      }
      return known.get(type + value);
    });
  };

  // Most dates differ only in what surrounds the time, and so share one table of times.
  const rowOf = (date) => {
    const known = new Map();
    const [alone, ...timed] = times.map((time) => tokensOf({ ...date, ...time }, known));
    const before = sharedLength(timed, (tokens, i) => tokens[i]);
    const table = timed.map((tokens) => tokens.slice(before).join(""));
    return { alone: alone.join(""), before: timed[0].slice(0, before).join(""), times: timeTables.add(table) };
  };

  return {
    hourCycle: new Intl.DateTimeFormat(locale, { hour: "numeric" }).resolvedOptions().hourCycle,
    styles: Object.fromEntries(styled.map((style) => [keyOf(style), tokensOf(style).join("")])),
    dates: Object.fromEntries(dates.map((date) => [keyOf(date), rowOf(date)])),
    timeKeys: times.slice(1).map(keyOf),
    timeTables: timeTables.values,
    names: names.values,
  };
}
