package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/serve/studio"
)

func newStudioPart() server.Part {
	var flags *pflag.FlagSet
	return server.Part{
		Name:  "studio",
		Flags: func(all *pflag.FlagSet) { flags = all },
		Start: func(_ context.Context, env *server.Env) (server.Stop, error) {
			options := studio.Options{RecordDir: flags.Lookup("record").Value.String()}
			if isTerminal(env.Out) { // anywhere else the key would land in a log
				options.LinkKey = strings.TrimSpace(os.Getenv("CALLFLOW_API_KEY"))
			}
			return studio.Start(env, options), nil
		},
	}
}
