package guard

import (
	"errors"
	"fmt"
	"io"
	"net/http"
)

// A TooLargeError says that a reply went past its limit.
type TooLargeError struct {
	Limit int64 // in bytes
}

func (e *TooLargeError) Error() string {
	if e.Limit >= 1<<20 && e.Limit%(1<<20) == 0 {
		return fmt.Sprintf("the reply is larger than %d MiB", e.Limit>>20)
	}
	return fmt.Sprintf("the reply is larger than %d bytes", e.Limit)
}

// LimitBody returns a body that fails with a [*TooLargeError] after limit bytes.
func LimitBody(body io.ReadCloser, limit int64) io.ReadCloser {
	return limitedBody{http.MaxBytesReader(nil, body, limit)}
}

// ReadBody reads a whole body, or fails with a [*TooLargeError].
func ReadBody(body io.Reader, limit int64) ([]byte, error) {
	return io.ReadAll(LimitBody(io.NopCloser(body), limit))
}

type limitedBody struct{ io.ReadCloser }

func (b limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = &TooLargeError{Limit: over.Limit}
	}
	return n, err
}
