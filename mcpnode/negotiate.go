package mcpnode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
)

// firstVersion is what every server is offered first. Some that keep sessions
// fail if they are first asked in a revision that has none.
const firstVersion = mcp.ProtocolVersion20250618

var newerVersions = mcp.ValidProtocolVersions[:slices.Index(mcp.ValidProtocolVersions, firstVersion)]

// connect starts a session. After a refusal it offers the revisions that the
// server names, or else those newer than the first, each once.
func connect(ctx context.Context, srv *server) (*session, error) {
	var refusal error
	var named []string
	tried := map[string]bool{}
	untried := func(versions []string) string {
		return mcp.NegotiateMutuallySupportedVersion(slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return tried[v] }))
	}
	for version := firstVersion; version != ""; {
		sess, err := newSession(srv)
		if err != nil {
			return nil, err
		}
		err = sess.open(ctx, version)
		wanted, refused := refusesVersion(err)
		guessed := refusal != nil && named == nil
		if err == nil || ctx.Err() != nil || !refused && !guessed {
			return sess, err
		}
		sess.close()
		tried[version] = true
		if len(wanted) > 0 {
			named, refusal = wanted, err
		}
		refusal = cmp.Or(refusal, err) // a guess that fails says less than the first refusal
		version = untried(named)
		if named == nil {
			version = untried(newerVersions)
		}
	}
	return nil, refusal
}

// A versionError is a server's answer in terms of other revisions.
type versionError struct{ wanted []string }

func (e *versionError) Error() string {
	known := mcp.ValidProtocolVersions
	return fmt.Sprintf("the server wants protocol version %q, and callflow speaks %s to %s", strings.Join(e.wanted, ", "), known[len(known)-1], known[0])
}

// refusesVersion reports whether another revision may fare better than the one
// that gave err, and those that the server has named.
func refusesVersion(err error) (named []string, refused bool) {
	if other, ok := errors.AsType[*versionError](err); ok {
		return other.wanted, true
	}
	status, overHTTP := errors.AsType[*statusError](err)
	if overHTTP && status.status != http.StatusBadRequest && status.status != http.StatusNotFound {
		return nil, false
	}
	reply, ok := errors.AsType[*rpcError](err)
	if !ok {
		return nil, overHTTP && status.status == http.StatusBadRequest
	}
	return reply.supported(), true
}

// open is the handshake, or what stands for it from 2026-07-28 on.
func (s *session) open(ctx context.Context, version string) error {
	if mcp.IsModernProtocol(version) {
		return s.discover(ctx, version)
	}
	var result struct {
		ProtocolVersion string `json:"protocolVersion"`
	}
	err := s.request(ctx, mcp.MethodInitialize, map[string]any{"protocolVersion": version, "capabilities": struct{}{}, "clientInfo": clientInfo()}, &result)
	if err != nil {
		return err
	}
	if v := result.ProtocolVersion; !mcp.IsValidProtocolVersion(v) || mcp.IsModernProtocol(v) {
		return &versionError{[]string{v}}
	}
	s.wire.SetProtocolVersion(result.ProtocolVersion)
	return s.notify(ctx, mcp.MethodNotificationInitialized, nil)
}

func (s *session) discover(ctx context.Context, version string) error {
	s.stateless = version
	s.wire.SetProtocolVersion(version)
	var result struct {
		Supported []string `json:"supportedVersions"`
	}
	if err := s.request(ctx, mcp.MethodServerDiscover, map[string]any{}, &result); err != nil {
		return err
	}
	if !slices.Contains(result.Supported, version) {
		return &versionError{result.Supported}
	}
	return nil
}

func clientInfo() mcp.Implementation {
	return mcp.Implementation{Name: "callflow", Version: ownVersion()}
}

// envelop adds what each request must say for itself where there is no handshake.
func (s *session) envelop(method mcp.MCPMethod, params map[string]any) (map[string]any, http.Header) {
	if s.stateless == "" {
		return params, nil
	}
	params = maps.Clone(params)
	params["_meta"] = map[string]any{
		mcp.MetaKeyProtocolVersion: s.stateless, mcp.MetaKeyClientCapabilities: struct{}{}, mcp.MetaKeyClientInfo: clientInfo(),
	}
	encoded, _ := json.Marshal(params) // the arguments have been checked
	header := http.Header{}
	for name, value := range mcp.StandardHeaders(s.stateless, method, encoded) {
		header.Set(name, value)
	}
	if listed := s.tools.Load(); listed != nil && method == mcp.MethodToolsCall {
		if i := slices.IndexFunc(*listed, func(tool Tool) bool { return tool.Name == params["name"] }); i >= 0 {
			for name, value := range mcp.GenerateParamHeaders(&mcp.Tool{RawInputSchema: (*listed)[i].InputSchema}, encoded) {
				header.Set(name, value)
			}
		}
	}
	return params, header
}
