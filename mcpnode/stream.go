package mcpnode

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

// An eventStream passes on server-sent events, each with its data on one line,
// and ends after the first response. mcp-go's reader blocks for ever on further
// responses, and takes quadratic time over an event of many lines.
type eventStream struct {
	io.Closer
	lines *bufio.Reader
	event bytes.Buffer
	err   error
}

func newEventStream(body io.ReadCloser) *eventStream {
	return &eventStream{Closer: body, lines: bufio.NewReader(body)}
}

func (s *eventStream) Read(p []byte) (int, error) {
	for s.event.Len() == 0 {
		if s.err != nil {
			return 0, s.err
		}
		s.err = s.next()
	}
	return s.event.Read(p)
}

func (s *eventStream) next() error {
	var data []byte
	for {
		line, err := s.lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return err
		}
		line = bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte("\uFEFF"))
		if part, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(append(data, ' '), part...) // in JSON, a space is as good as a line break
		} else if len(line) > 0 {
			s.event.Write(line)
			s.event.WriteByte('\n')
		}
		if len(line) > 0 && err == nil {
			continue
		}
		if data != nil {
			s.event.WriteString("data:")
			s.event.Write(data)
			s.event.WriteByte('\n')
		}
		s.event.WriteByte('\n')
		if isResponse(data) {
			return io.EOF
		}
		return err
	}
}

func isResponse(data []byte) bool {
	var message struct{ ID, Method json.RawMessage }
	return json.Unmarshal(data, &message) == nil && notNull(message.ID) != nil && message.Method == nil
}
