// Package config stands for a host's package that checks its settings in init.
package config

import "os"

func init() {
	if os.Getenv("DATABASE") == "" || len(os.Args) < 2 {
		os.Exit(3)
	}
	if os.Args[1] == "exclusive" && os.Mkdir(os.Getenv("DATABASE"), 0o700) != nil {
		os.Exit(4)
	}
}
