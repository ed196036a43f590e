flow: flow.yaml
description: No match gives a list with no items.
start_node: find
tools: {slots: {result: {slots: []}}}
expect: {node: bye, variables: {times: "[]"}}
