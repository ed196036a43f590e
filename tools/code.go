package tools

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/internal/adapter/sandbox"
	"github.com/callflow/callflow/nodes"
)

func (b *Box) callCode(ctx context.Context, call *nodes.ToolCall) nodes.ToolResult {
	ctx, cancel := withTimeout(ctx, cmp.Or(call.Timeout, sandbox.DefaultTimeout))
	defer cancel()
	select {
	case b.scripts <- struct{}{}:
		defer func() { <-b.scripts }()
	case <-ctx.Done():
		return failure("%s, waiting for other code to finish", stopped(ctx).Failure)
	}
	value, err := sandbox.Run(ctx, &sandbox.Job{
		Code:      call.Script.Code,
		Variables: call.Script.Variables,
		Metadata:  call.Script.Metadata,
		Fetch: func(ctx context.Context, request *sandbox.Request) (*sandbox.Response, error) {
			response, err := b.fetch(ctx, request)
			if err != nil {
				return nil, errors.New(guard.Describe(err))
			}
			return response, nil
		},
		Log: func(line string) {
			if b.options.Console != nil {
				b.options.Console(call, line)
			}
		},
	})
	if err != nil && errors.Is(err, context.Cause(ctx)) {
		return stopped(ctx)
	}
	return sandbox.Result(value, err)
}

func (b *Box) fetch(ctx context.Context, asked *sandbox.Request) (*sandbox.Response, error) {
	request, err := newRequest(ctx, cmp.Or(asked.Method, http.MethodGet), asked.URL, asked.Header, []byte(asked.Body))
	if err != nil {
		return nil, err
	}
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
