# What the caller says in the generated scenarios; a model wrote it. Change "says" or
# "values" and run gen again, or delete an entry for gen --model to write it anew.
# Comments are not kept.
version: 1
lines:
  - at: ask
    means: ["The caller names an order, or says ***"]
    gives: {tier: gold}
    invents: [order_id]
    says: I'm a gold member, and it's order 00417.
    values: {order_id: "00417"}
  - at: ask
    misses: The caller names an order, or says ***
    says: I can't find the number.
