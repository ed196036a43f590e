// Command mcpserver serves the tools of the example flows over MCP.
//
//	go run ./examples/mcpserver [-listen 127.0.0.1:8765] [-token TOKEN]
//
// The tools themselves are in internal/testkit/demoserver.
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/callflow/callflow/internal/testkit/demoserver"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8765", "`address` to listen on")
	token := flag.String("token", "", "bearer `token` that requests must carry (default none)")
	flag.Parse()
	log.SetFlags(0)

	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", demoserver.Handler(*token))
	log.Printf("serving MCP at http://%s/mcp", listener.Addr())
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}
