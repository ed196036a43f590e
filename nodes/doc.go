// Package nodes defines the work that a node may ask of the outside world:
// model requests and tool calls, with their results. It does no I/O itself.
//
// Hosts need this package only to write their own [Model] or [Toolbox].
package nodes
