//go:build icu

// The tag keeps this out of `go generate ./...`: it takes minutes, and its result depends on Node's version.

package intl

//go:generate node generate/main.mjs
