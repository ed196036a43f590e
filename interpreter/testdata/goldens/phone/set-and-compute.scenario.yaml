flow: flow.yaml
description: Each entry sees the ones before it, and one that needs an unset variable sets nothing.
start_node: note
variables: {name: Ada}
expect: {variables: {lost: null}}
