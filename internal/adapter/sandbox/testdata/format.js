// The body of a function that formats each of `cases`, in Node and in the sandbox.

// Before V8 12.2, hour12 gave 24:00 in en-US and 0:00 pm in en-GB. The standard has since been corrected.
const isOldEngine = new Intl.DateTimeFormat("en-US", { hour: "numeric", hour12: false }).resolvedOptions().hourCycle === "h24";
const corrected = ({ hour12, ...options }) => (hour12 === undefined ? options : { ...options, hourCycle: hour12 ? "h12" : "h23" });

// V8 mistakes the letters of a word in a pattern, such as "de" or "Uhr", for fields.
function resolved(formatter) {
  const hasWords = formatter.formatToParts(17e11).some(({ type, value }) => type === "literal" && /[a-z]/i.test(value));
  const all = formatter.resolvedOptions();
  return hasWords ? [all.locale, all.timeZone] : all;
}

function format({ method, locale, options: given, value }) {
  const options = isOldEngine ? corrected(given) : given;
  switch (method) {
    case "number":
      return value.toLocaleString(locale, options);
    case "numberParts":
      return new Intl.NumberFormat(locale, options).formatToParts(value);
    case "parsed":
      return new Date(new Date(value).toLocaleString(locale, options));
    case "format":
    case "formatToParts":
      return new Intl.DateTimeFormat(locale, options)[method](value);
    case "resolvedOptions":
      return resolved(new Intl.DateTimeFormat(locale, options));
    default:
      return new Date(value)[method](locale, options);
  }
}

return cases.map((one) => {
  try {
    return JSON.stringify(format(one));
  } catch (error) {
    return /the name of the zone/.test(error.message) ? "unnamed zone" : error.name;
  }
});
