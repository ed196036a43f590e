// Package nodes says what each type of node and tool does, and defines the
// work that one may ask of the outside world: model requests and tool calls,
// with their results. It does no I/O itself.
//
// Hosts need this package only to write their own [Model] or [Toolbox].
package nodes
