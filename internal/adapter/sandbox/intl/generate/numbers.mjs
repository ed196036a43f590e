// Asks ICU how numbers are laid out. numberlayout.go reads the result.
import { Pool } from "./pool.mjs";

const digitTypes = ["integer", "group", "decimal", "fraction"];

// Gives null for digits other than 0 to 9.
function layout(locale, options) {
  const { numberingSystem, maximumFractionDigits } = new Intl.NumberFormat(locale, options).resolvedOptions();
  if (numberingSystem !== "latn") return null;
  const format = new Intl.NumberFormat(locale, { ...options, minimumFractionDigits: 1 });
  const partsOf = (number, type) => format.formatToParts(options.style === "percent" ? number / 100 : number).filter((part) => part.type === type);
  const around = (number) => {
    const parts = format.formatToParts(number);
    const isDigits = (part) => digitTypes.includes(part.type);
    return { before: parts.slice(0, parts.findIndex(isDigits)), after: parts.slice(parts.findLastIndex(isDigits) + 1) };
  };
  return {
    positive: around(1),
    negative: around(-1),
    decimal: partsOf(1, "decimal")[0].value,
    group: partsOf(1e9, "group")[0]?.value ?? "",
    nan: partsOf(NaN, "nan")[0].value,
    infinity: partsOf(Infinity, "infinity")[0].value,
    higherGroupSize: partsOf(1e9, "integer").at(-2)?.value.length ?? 3,
    groupsFrom: [4, 5, 6].find((length) => partsOf(10 ** (length - 1), "group").length) ?? 4,
    fractionDigits: maximumFractionDigits,
  };
}

export function styledLayouts(locale) {
  const currencies = Intl.supportedValuesOf("currency").map((currency) => [currency, layout(locale, { style: "currency", currency })]);
  return { percent: layout(locale, { style: "percent" }), ...Object.fromEntries(currencies) };
}

// Covers each language with a code of two letters, and its regions where they differ from it.
export function decimalLayouts() {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const pairs = letters.flatMap((first) => letters.map((second) => first + second));
  const regionNames = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  const regions = [...pairs.map((pair) => pair.toUpperCase()), "001", "150", "419"].filter((region) => regionNames.of(region));
  const layouts = new Pool();
  const tags = {};
  for (const language of Intl.NumberFormat.supportedLocalesOf(pairs)) {
    tags[language] = layouts.add(layout(language, {}));
    for (const tag of regions.map((region) => `${language}-${region}`)) {
      const index = layouts.add(layout(tag, {}));
      if (index !== tags[language]) tags[tag] = index;
    }
  }
  return { tags, layouts: layouts.values };
}
