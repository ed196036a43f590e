// A Pool keeps one copy of each value, and gives its index.
export class Pool {
  values = [];
  #indexes = new Map();

  add(value) {
    const key = JSON.stringify(value);
    if (!this.#indexes.has(key)) this.#indexes.set(key, this.values.push(value) - 1);
    return this.#indexes.get(key);
  }
}
