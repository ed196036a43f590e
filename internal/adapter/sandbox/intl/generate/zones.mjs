// Asks ICU which zones there are, and what each locale calls them. zone.go and zonename.go read the result.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Pool } from "./pool.mjs";

const firstYear = 1970;
const lastYear = 2037;

function canonical(timeZone) {
  try {
    const id = new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone;
    const isGreenwich = id === "UTC" && namer("en-US", timeZone, "long")(0) === "Greenwich Mean Time";
    return isGreenwich ? "Etc/GMT+0" : id; // see greenwich in zone.go
  } catch {
    return undefined;
  }
}

// Node lists no aliases, so they come from the names of the files in Go's archive.
function goZones() {
  const root = execFileSync("go", ["env", "GOROOT"], { encoding: "utf8" }).trim();
  const archive = readFileSync(`${root}/lib/time/zoneinfo.zip`, "latin1");
  return [...archive.matchAll(/PK\x03\x04[^]{26}([\w/+-]+?)TZif/g)].map((match) => match[1]);
}

const abbreviations = "ACT AET AGT ART AST BET BST CAT CNT CST CTT EAT ECT IET IST JST MIT NET NST PLT PNT PRT PST SST VST".split(" ");

const ids = Object.fromEntries([...goZones(), ...abbreviations].filter(canonical).map((name) => [name.toLowerCase(), canonical(name)]));

export const zoneIDs = () => ids;

function namer(locale, timeZone, timeZoneName) {
  const format = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName, year: "numeric" });
  return (instant) => format.formatToParts(instant).find((part) => part.type === "timeZoneName").value;
}

function seconds(longOffset) {
  const [, sign, hours = 0, minutes = 0, rest = 0] = /GMT(?:([+-])(\d+):(\d+)(?::(\d+))?)?/.exec(longOffset);
  return (sign === "-" ? -1 : 1) * (hours * 3600 + minutes * 60 + Number(rest));
}

// The first and last month of each stretch with one offset in a year, latest first.
function samplesOf(zone) {
  const offsetAt = namer("en-US", zone, "longOffset");
  const samples = [];
  for (let year = lastYear; year >= firstYear; year--) {
    const months = Array.from({ length: 12 }, (_, month) => Date.UTC(year, 11 - month, 15))
      .map((instant) => ({ instant, offset: seconds(offsetAt(instant)) }));
    samples.push(...months.filter(({ offset }, i) => offset !== months[i - 1]?.offset || offset !== months[i + 1]?.offset));
  }
  return samples;
}

const samples = new Map([...new Set(Object.values(ids))].map((zone) => [zone, samplesOf(zone)]));

// Goes back as far as each offset has kept one name.
function history(locale, zone, width) {
  const nameAt = namer(locale, zone, width);
  const names = {};
  let since;
  for (const { instant, offset } of samples.get(zone)) {
    const name = nameAt(instant);
    names[offset] ??= name;
    if (names[offset] !== name) return { since, names };
    since = instant;
  }
  return { since: Date.UTC(firstYear, 0), names };
}

export function zoneNames(locale) {
  const histories = new Pool();
  const zones = {};
  for (const zone of samples.keys()) {
    zones[zone] = { short: histories.add(history(locale, zone, "short")), long: histories.add(history(locale, zone, "long")) };
  }
  const offset = (zone) => namer(locale, zone, "shortOffset")(0);
  const [, prefix, minus] = /^(.*)(.)5$/.exec(offset("Etc/GMT+5"));
  const zero = { shortOffset: offset("UTC"), longOffset: namer(locale, "UTC", "longOffset")(0) };
  return { prefix, minus, zero, zones, histories: histories.values };
}
