// Package nodes defines the types of node and tool that a flow is made of, one
// file for each, and the work that they ask of the outside world: model requests
// and tool calls, with their results. It does no I/O itself.
//
// Hosts need this package only to write their own [Model] or [Toolbox].
package nodes
