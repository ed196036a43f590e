// Package sandbox runs JavaScript in a child process, which can be killed
// whatever the script is doing. The child is the running program itself:
// this package's init takes it over before main starts.
//
// The two exchange lines of JSON. The parent sends the job, then an answer to
// each fetch; the child sends messages, the last of which is its outcome.
package sandbox

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/callflow/callflow/internal/core/mask"
)

const (
	maxFetches   = 20
	maxLogLines  = 100
	maxLineRunes = 2000               // of an exception, or a line of the log
	maxText      = 1 << 20            // of a result, or the body of a request
	maxMessage   = 6*maxText + 64<<10 // JSON may spend six bytes on one
)

// A Job is a script and all that it can reach.
type Job struct {
	Code      string            `json:"code"`
	Variables map[string]string `json:"variables"`
	Metadata  json.RawMessage   `json:"metadata,omitempty"`
	// Frozen, if set, stops the clock at this Unix millisecond and seeds Math.random.
	Frozen *int64 `json:"frozen,omitempty"`
	// Fetch carries out a request. It is called from several goroutines.
	Fetch func(context.Context, *Request) (*Response, error) `json:"-"`
	// Secrets are masked in an exception or a line of the log before it is cut.
	Secrets []string `json:"-"`
	// Log receives what the script prints.
	Log func(line string) `json:"-"`
}

// A Request is what a script gave to fetch.
type Request struct {
	ID     int               `json:"id"`
	URL    string            `json:"url"`
	Method string            `json:"method"`
	Header map[string]string `json:"header"`
	Body   string            `json:"body"`
}

// A Response is what fetch gives back. The names in Header are in lower case.
type Response struct {
	Status     int               `json:"status"`
	StatusText string            `json:"statusText"`
	URL        string            `json:"url"`
	Header     map[string]string `json:"header"`
	Body       string            `json:"body"`
}

// A ScriptError is an exception that the script did not catch.
type ScriptError string

func (e ScriptError) Error() string { return string(e) }

// A message comes from the child, with one field set.
type message struct {
	Fetch  *Request `json:"fetch,omitempty"`
	Log    *string  `json:"log,omitempty"`
	Result *string  `json:"result,omitempty"`
	Thrown *string  `json:"thrown,omitempty"`
	// Place goes with Thrown.
	Place string `json:"place,omitempty"`
}

type answer struct {
	ID       int       `json:"id"`
	Response *Response `json:"response,omitempty"`
	Error    string    `json:"error,omitempty"`
}

var (
	errTooLarge = fmt.Errorf("the code's result or request is larger than %d MiB", maxText>>20)
	errCrashed  = errors.New("the code's process stopped; the code may have used too much memory or nested too deeply")
)

// Run returns the script's value as JSON. It kills the script when ctx ends,
// returning the cause, and leaves no process or request behind.
func Run(ctx context.Context, job *Job) (string, error) {
	value, err := runChild(ctx, job)
	if _, thrown := errors.AsType[ScriptError](err); err != nil && !thrown && ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	return value, err
}

func runChild(ctx context.Context, job *Job) (string, error) {
	child, err := start(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot start a process for the code: %w", err)
	}
	r := &run{job: job, input: json.NewEncoder(child.input)}
	result, err := r.serve(ctx, child.lines)
	child.stop()
	// A request that the script did not await is still carried out.
	r.fetches.Wait()
	return result, err
}

// A run is the parent's side of one script.
type run struct {
	job     *Job
	fetches sync.WaitGroup
	mu      sync.Mutex
	input   *json.Encoder
}

func (r *run) send(value any) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.input.Encode(value)
}

func (r *run) serve(ctx context.Context, lines *bufio.Scanner) (string, error) {
	if err := r.send(r.job); err != nil {
		return "", fmt.Errorf("cannot hand the code to its process: %w", err)
	}
	for fetched, logged := 0, 0; lines.Scan(); {
		var m message
		if json.Unmarshal(lines.Bytes(), &m) != nil {
			continue // printed by a goroutine that the host's init functions started
		}
		switch {
		case m.Result != nil && len(*m.Result) > maxText, m.Fetch != nil && len(m.Fetch.Body) > maxText:
			return "", errTooLarge
		case m.Result != nil:
			return *m.Result, nil
		case m.Thrown != nil:
			return "", ScriptError(r.shorten(*m.Thrown) + m.Place)
		case m.Log != nil && logged < maxLogLines:
			logged++
			r.job.Log(r.shorten(*m.Log))
		case m.Fetch != nil:
			fetched++
			if fetched > maxFetches {
				return "", fmt.Errorf("the code called fetch more than %d times", maxFetches)
			}
			r.fetches.Go(func() { r.fetch(ctx, m.Fetch) })
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return "", errTooLarge
	}
	return "", errCrashed
}

// shorten leaves a line that fits as it is, for the session to mask.
func (r *run) shorten(line string) string {
	if utf8.RuneCountInString(line) <= maxLineRunes {
		return line
	}
	return mask.Cut(line, r.job.Secrets, maxLineRunes)
}

func (r *run) fetch(ctx context.Context, request *Request) {
	response, err := r.checkedFetch(ctx, request)
	if ctx.Err() != nil {
		return // the script must not catch its own time-out
	}
	reply := answer{ID: request.ID, Response: response}
	if err != nil {
		reply.Error = err.Error()
	}
	_ = r.send(reply) // fails only when the script has ended
}

type fetchCheckKey struct{}

// WithFetchCheck has [Run] ask check before each fetch, after those that ctx has. Its error goes to the script.
func WithFetchCheck(ctx context.Context, check func(*Request) error) context.Context {
	return context.WithValue(ctx, fetchCheckKey{}, append(slices.Clip(fetchChecks(ctx)), check))
}

func fetchChecks(ctx context.Context) []func(*Request) error {
	checks, _ := ctx.Value(fetchCheckKey{}).([]func(*Request) error)
	return checks
}

func (r *run) checkedFetch(ctx context.Context, request *Request) (*Response, error) {
	for _, check := range fetchChecks(ctx) {
		if err := check(request); err != nil {
			return nil, err
		}
	}
	return r.job.Fetch(ctx, request)
}
