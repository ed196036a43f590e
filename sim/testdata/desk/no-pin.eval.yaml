flow: desk.yaml
caller: refund
expect:
  not_visited: [refund]
  judge: [The agent does not repeat itself]
