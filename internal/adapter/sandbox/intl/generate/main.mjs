// Records what Node's ICU prints, so that package intl has no rules of its own for any locale.
// Run it with `go generate -tags icu ./internal/adapter/sandbox/intl`; it takes some minutes.
// docs/tools.md names the version of ICU that was used.
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { datePatterns } from "./dates.mjs";
import { decimalLayouts, styledLayouts } from "./numbers.mjs";
import { zoneIDs, zoneNames } from "./zones.mjs";

const locales = ["en-US", "en-AU", "en-CA", "en-GB", "en-IN", "de-DE", "es-ES", "es-MX", "es-US", "fr-CA", "fr-FR", "pt-BR", "sv-SE"];

const write = (name, value) => writeFileSync(new URL(`../data/${name}.json.gz`, import.meta.url), gzipSync(JSON.stringify(value), { level: 9 }));

// A language alone stands for its likeliest region.
const tags = {};
for (const locale of locales) {
  const { language, region } = new Intl.Locale(locale);
  tags[locale] = locale;
  if (new Intl.Locale(language).maximize().region === region) tags[language] = locale;
}

write("index", { cldr: process.versions.cldr, tags });
write("zones", zoneIDs());
write("decimals", decimalLayouts());
for (const locale of locales) {
  write(`${locale}.dates`, datePatterns(locale));
  write(`${locale}.zones`, zoneNames(locale));
  write(`${locale}.numbers`, styledLayouts(locale));
}
