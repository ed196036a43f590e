package main

import (
	"github.com/callflow/callflow/internal/server"
	"github.com/callflow/callflow/internal/threads"
)

func init() {
	serveParts = append(serveParts, func() server.Part { return threads.Part(threads.Defaults()) })
}
