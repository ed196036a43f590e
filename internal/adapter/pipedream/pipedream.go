// Package pipedream is a client of Pipedream Connect, which holds users'
// third-party accounts and serves each app's actions as MCP tools.
package pipedream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/callflow/callflow/internal/adapter/guard"
	"github.com/callflow/callflow/nodes"
)

const (
	requestTimeout = 15 * time.Second
	maxReplyBytes  = 4 << 20
	// renewBefore keeps a token from expiring during a tool call.
	renewBefore = 5 * time.Minute
)

// A Client speaks for one Pipedream project. It is safe for concurrent use.
type Client struct {
	id, secret, project, environment string
	api                              *url.URL
	mcp                              string
	http                             *http.Client

	token    atomic.Pointer[accessToken]
	renewing singleflight.Group
}

type accessToken struct {
	value   string
	renewAt time.Time
}

// FromEnv reads the variables that Pipedream's own documentation names. It
// returns nil if none of the credentials is set, and contacts nothing.
func FromEnv(getenv func(string) string, client *http.Client) (*Client, error) {
	get := func(name string) string { return strings.TrimSpace(getenv("PIPEDREAM_" + name)) }
	c := &Client{
		id: get("CLIENT_ID"), secret: get("CLIENT_SECRET"), project: get("PROJECT_ID"),
		environment: cmp.Or(get("ENVIRONMENT"), get("PROJECT_ENVIRONMENT")),
		mcp:         cmp.Or(get("MCP_URL"), "https://remote.mcp.pipedream.net/v3"),
		http:        client,
	}
	if c.id+c.secret+c.project == "" {
		return nil, nil
	}
	var faults []error
	for _, name := range []string{"CLIENT_ID", "CLIENT_SECRET", "PROJECT_ID"} {
		if get(name) == "" {
			faults = append(faults, fmt.Errorf("connected apps need PIPEDREAM_%s too", name))
		}
	}
	if c.environment != "development" && c.environment != "production" {
		faults = append(faults, errors.New("PIPEDREAM_ENVIRONMENT must be development or production"))
	}
	var err error
	c.api, err = guard.ParseURL(cmp.Or(get("BASE_URL"), "https://api.pipedream.com"))
	if err != nil {
		faults = append(faults, fmt.Errorf("PIPEDREAM_BASE_URL: %w", err))
	}
	_, err = guard.ParseURL(c.mcp)
	if err != nil {
		faults = append(faults, fmt.Errorf("PIPEDREAM_MCP_URL: %w", err))
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return c, nil
}

// Endpoint returns the MCP server of one app, acting for one user.
func (c *Client) Endpoint(ctx context.Context, user, app string) (nodes.Endpoint, error) {
	token, err := c.accessToken(ctx)
	if err != nil {
		return nodes.Endpoint{}, err
	}
	return nodes.Endpoint{URL: c.mcp, Header: map[string]string{
		"Authorization":         "Bearer " + token,
		"X-Pd-Project-Id":       c.project,
		"X-Pd-Environment":      c.environment,
		"X-Pd-External-User-Id": user,
		"X-Pd-App-Slug":         app,
	}}, nil
}

// ForgetToken makes the next request sign in again, for when a token was refused.
func (c *Client) ForgetToken() { c.token.Store(nil) }

func (c *Client) accessToken(ctx context.Context) (string, error) {
	if token := c.token.Load(); token != nil && time.Now().Before(token.renewAt) {
		return token.value, nil
	}
	// Whoever asked first may leave while the others still wait.
	renewed := c.renewing.DoChan("", func() (any, error) { return c.signIn(context.WithoutCancel(ctx)) })
	select {
	case result := <-renewed:
		return result.Val.(string), result.Err
	case <-ctx.Done():
		return "", fmt.Errorf("cannot sign in to Pipedream: %s", guard.Describe(ctx.Err()))
	}
}

func (c *Client) signIn(ctx context.Context) (string, error) {
	var reply struct {
		AccessToken string  `json:"access_token"`
		ExpiresIn   float64 `json:"expires_in"`
	}
	grant := map[string]string{"grant_type": "client_credentials", "client_id": c.id, "client_secret": c.secret}
	if err := c.send(ctx, http.MethodPost, c.api.JoinPath("v1/oauth/token"), "", grant, &reply); err != nil {
		// Not wrapped: this status is no verdict on the request that needed the token.
		return "", errors.New("cannot sign in to Pipedream with PIPEDREAM_CLIENT_ID and PIPEDREAM_CLIENT_SECRET: " + err.Error())
	}
	if reply.AccessToken == "" {
		return "", errors.New("cannot sign in to Pipedream: its reply has no access token")
	}
	life := time.Duration(reply.ExpiresIn) * time.Second
	c.token.Store(&accessToken{reply.AccessToken, time.Now().Add(life - min(renewBefore, life/2))})
	return reply.AccessToken, nil
}

// A StatusError is a reply of Pipedream outside 2xx.
type StatusError struct {
	Status int
	Detail string
	wait   time.Duration
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("Pipedream answered HTTP %d: %s", e.Status, e.Detail), ": ")
}

// call sends a request of the project, signing in again once if the token is refused.
func (c *Client) call(ctx context.Context, method, path string, query url.Values, body, reply any) error {
	target := c.api.JoinPath("v1/connect", url.PathEscape(c.project), path)
	target.RawQuery = query.Encode()
	for first := true; ; first = false {
		token, err := c.accessToken(ctx)
		if err != nil {
			return err
		}
		err = c.send(ctx, method, target, token, body, reply)
		if refused, ok := errors.AsType[*StatusError](err); !first || !ok || refused.Status != http.StatusUnauthorized {
			return err
		}
		c.ForgetToken()
	}
}

func (c *Client) sendOnce(ctx context.Context, method string, target *url.URL, token string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // strings and numbers only
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("X-Pd-Environment", c.environment)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	client := *c.http // a redirect would carry the client secret along in the body
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if _, refused := errors.AsType[*guard.RefusedError](err); refused || err != nil && ctx.Err() != nil {
		return fmt.Errorf("no answer from Pipedream: %s", guard.Describe(err))
	} else if err != nil {
		return fmt.Errorf("%w: %s", errNoConnection, guard.Describe(err))
	}
	defer response.Body.Close()
	data, err := guard.ReadBody(response.Body, maxReplyBytes)
	switch {
	case response.StatusCode/100 != 2:
		var said struct{ Error string }
		_ = json.Unmarshal(data, &said) // the status stands without it
		detail := strings.NewReplacer(c.secret, "***", cmp.Or(token, c.secret), "***").Replace(said.Error)
		return &StatusError{response.StatusCode, fmt.Sprintf("%.300s", detail), askedWait(response.Header)}
	case err != nil:
		return fmt.Errorf("no whole answer from Pipedream: %s", guard.Describe(err))
	case reply != nil && json.Unmarshal(data, reply) != nil:
		return errors.New("the reply from Pipedream is not the JSON that its API describes")
	}
	return nil
}
