package tools

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/adapter/sandbox"
	"github.com/callflow/callflow/nodes"
)

func (b *Box) callCode(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	ctx, cancel := withTimeout(ctx, cmp.Or(call.Timeout, sandbox.DefaultTimeout))
	defer cancel()
	leaveProcess, err := b.processes.Take(ctx)
	if err != nil {
		return crowdedOut(ctx)
	}
	defer leaveProcess()
	leaveProcessor, err := b.processors.Take(ctx)
	if err != nil {
		return crowdedOut(ctx)
	}
	defer leaveProcessor()
	var sent atomic.Bool
	value, err := sandbox.Run(ctx, &sandbox.Job{
		Code:      call.Script.Code,
		Variables: call.Script.Variables,
		Metadata:  call.Script.Metadata,
		Secrets:   call.Secrets,
		Fetch: func(ctx context.Context, request *sandbox.Request) (*sandbox.Response, error) {
			leaveProcessor() // from here on, the script mostly waits
			response, delivered, err := b.fetch(ctx, request)
			if delivered {
				sent.Store(true)
			}
			return response, err
		},
		Log: func(line string) {
			if b.options.Console != nil {
				b.options.Console(call, line)
			}
		},
	})
	result := sandbox.Result(value, err)
	if err != nil && errors.Is(err, context.Cause(ctx)) {
		result = stopped(ctx)
	}
	if sent.Load() {
		return withUnknownOutcome(result)
	}
	return result
}

func crowdedOut(ctx context.Context) nodes.ToolResult {
	return failure("%s, waiting for other code to finish", stopped(ctx).Failure)
}

// fetch words its errors for the script, and reports whether the request may have been delivered.
func (b *Box) fetch(ctx context.Context, asked *sandbox.Request) (response *sandbox.Response, delivered bool, err error) {
	ctx, delivery := guard.Watch(ctx)
	request, err := newRequest(ctx, cmp.Or(asked.Method, http.MethodGet), asked.URL, asked.Header, []byte(asked.Body))
	if err != nil {
		return nil, false, errors.New(guard.Describe(err))
	}
	response, err = b.sendFetch(request)
	switch {
	case err == nil:
		return response, true, nil
	case delivery.Possible():
		return nil, true, errors.New(guard.UnknownOutcome(guard.Describe(err)))
	default:
		return nil, false, errors.New(guard.Describe(err))
	}
}

func (b *Box) sendFetch(request *http.Request) (*sandbox.Response, error) {
	response, err := b.web.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := guard.ReadBody(response.Body, maxResponseBytes)
	if err != nil {
		return nil, err
	}
	header := map[string]string{}
	for name, values := range response.Header {
		header[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	_, statusText, _ := strings.Cut(response.Status, " ")
	return &sandbox.Response{
		Status: response.StatusCode, StatusText: statusText,
		URL: response.Request.URL.String(), Header: header, Body: text(body),
	}, nil
}
