// Answers a JSON list of questions on standard input with what Intl makes of each.
const calendar = { timeZone: "UTC", calendar: "gregory", numberingSystem: "latn" };

const filters = {
  date: ({ language, value }) =>
    new Intl.DateTimeFormat(language, { ...calendar, weekday: "long", month: "long", day: "numeric" }).format(new Date(value)),
  time: ({ language, value }) =>
    new Intl.DateTimeFormat(language, { ...calendar, hour: "numeric", minute: "2-digit" }).format(new Date(value)),
  money: ({ language, value, currency }) =>
    new Intl.NumberFormat(language, {
      style: "currency",
      currency,
      numberingSystem: "latn",
      trailingZeroDisplay: "stripIfInteger",
    }).format(value),
  list: ({ language, items, or }) => new Intl.ListFormat(language, { type: or ? "disjunction" : "conjunction" }).format(items),
};

const questions = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(questions.map((question) => filters[question.filter](question))));
