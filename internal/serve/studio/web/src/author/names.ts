/** The words of a text in lower case, joined so as to make an id or a file's name. */
export const slugOf = (text: string, joiner: string): string =>
  (text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join(joiner);

/** The name, with a number after it if it is taken. */
export function unusedName(name: string, joiner: string, taken: string[]): string {
  let unused = name;
  for (let n = 2; taken.includes(unused); n++) unused = `${name}${joiner}${n}`;
  return unused;
}
