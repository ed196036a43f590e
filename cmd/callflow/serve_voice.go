package main

import (
	"github.com/callflow/callflow/internal/server"
	"github.com/callflow/callflow/internal/voice"
)

func init() {
	serveParts = append(serveParts, func() server.Part { return voice.Part(&voice.Options{}) })
}
