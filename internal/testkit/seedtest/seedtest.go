// Package seedtest makes property tests the same on every run, by being
// imported. -rapid.seed=0 on the command line asks for random ones.
package seedtest

import (
	"errors"
	"flag"

	_ "pgregory.net/rapid" // defines the flags
)

func init() {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
}
