package voice

import (
	"bufio"
	"net"
	"net/http"

	"github.com/coder/websocket"
)

// socketBuffer holds a usual frame. A larger one passes the buffer by.
const socketBuffer = 512

// accept upgrades a request. Once its handler has returned, the socket keeps nothing of net/http's, whose
// buffers alone are a quarter of an idle call.
func accept(w http.ResponseWriter, r *http.Request) (*websocket.Conn, error) {
	return websocket.Accept(smallBuffers{w}, r, nil)
}

type smallBuffers struct{ http.ResponseWriter }

func (w smallBuffers) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil || buffers.Reader.Buffered() > 0 {
		return conn, buffers, err
	}
	return conn, bufio.NewReadWriter(bufio.NewReaderSize(conn, socketBuffer), bufio.NewWriterSize(conn, socketBuffer)), buffers.Flush()
}
